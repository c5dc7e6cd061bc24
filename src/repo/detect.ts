import { posix } from "node:path";
import type { Gate } from "../workflow/evidence.ts";
import type { Clone } from "./clone.ts";
import { type Commands, ecosystems, type Project } from "./ecosystems.ts";
import { readPackage } from "./manifests.ts";
import { foldersOf, quoted, tidyPath } from "./paths.ts";

interface Detected {
  setup: string[];
  gates: Gate[];
}

/** From the root's manifests. If they give no gate, from those of `subfolder`, or of the nearest folder above it. */
export async function detectCommands(options: { clone: Clone; tree: string; subfolder: string }): Promise<Detected> {
  const { clone, tree } = options;
  const root = await detectIn(clone, tree, "");
  if (root.gates.length > 0 || options.subfolder === "") return root;
  for (const folder of foldersOf(`${tidyPath(options.subfolder)}/`).reverse()) {
    const found = await detectIn(clone, tree, folder);
    if (found.gates.length > 0) return { ...found, setup: found.setup.length > 0 ? found.setup : root.setup };
  }
  return root;
}

async function detectIn(clone: Clone, tree: string, folder: string): Promise<Detected> {
  const prefix = folder && `${folder}/`;
  const entries = await clone.entries(tree);
  const project: Project = {
    files: [...entries.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
    has: (name) => entries.has(prefix + name),
    hasAbove: (name) => ["", ...foldersOf(prefix)].some((above) => entries.has(posix.join(above, name))),
    read: async (name) => (await clone.readFile(tree, prefix + name))?.trim() ?? "",
    readPackage: () => readPackage(clone, tree, `${prefix}package.json`),
  };
  const found: (Commands & { fallback?: boolean })[] = [];
  for (const { manifests, detect, fallback } of ecosystems) {
    const manifest = manifests.find(project.has);
    if (manifest && !(fallback && found.some(({ gate }) => gate)))
      found.push({ ...(await detect(project, manifest)), fallback });
  }
  // Beside a tested project, a manifest without tests is there for tools, such as a site generator.
  const tested = found.filter(({ gate, fallback }) => gate && !fallback);
  const inFolder = (command: string) => (folder ? `cd ${quoted(`./${folder}`)} && ${command}` : command);
  return {
    setup: (tested.length > 0 ? tested : found).flatMap(({ setup }) => setup ?? []).map(inFolder),
    gates: found.flatMap(({ gate }) => (gate ? [{ command: inFolder(gate), advisory: false }] : [])),
  };
}
