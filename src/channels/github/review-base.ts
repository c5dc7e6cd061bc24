import { posix } from "node:path";
import { textOf } from "../../config/attachments.ts";
import { CONFIG_FILE, WORKSPACE_PLACES } from "../../config/workspace.ts";
import { CONVENTION_FILES } from "../../context/conventions.ts";
import { UsageError } from "../../errors.ts";
import { isLensFile, LENS_FOLDER } from "../../review/lens-files.ts";
import type { PullSource } from "../../review/source.ts";
import type { GitHub } from "./client.ts";
import { unlessMissing } from "./errors.ts";

/** `root` is the workspace's place in the checkout. A pull request can move that, so the usual places count too. */
export async function readBase({ api, slug }: GitHub, commit: string, root: string): Promise<PullSource["base"]> {
  const { tree, truncated } = (await api.git.getTree({ ...slug, tree_sha: commit, recursive: "true" })).data;
  // GitHub cuts the tree at 100,000 entries or 7 MB, and a path that it then lacks may still exist.
  const contentOf = async (path: string) =>
    !path.startsWith("../") && (truncated || tree.some((entry) => entry.path === path))
      ? (await api.repos.getContent({ ...slug, path, ref: commit }).catch(unlessMissing))?.data
      : undefined;
  async function read(path: string): Promise<Buffer | undefined> {
    const file = await contentOf(path);
    return file && "content" in file ? Buffer.from(file.content, "base64") : undefined;
  }
  async function workspaceAt(folder: string) {
    const listing = await contentOf(posix.join(folder, LENS_FOLDER));
    const lenses = (Array.isArray(listing) ? listing : []).filter(({ path }) => isLensFile(posix.basename(path)));
    return { folder, lenses, config: await read(posix.join(folder, CONFIG_FILE)) };
  }

  const places = await Promise.all([...new Set([root, ...WORKSPACE_PLACES])].map(workspaceAt));
  const home =
    places.find(({ config }) => config !== undefined) ??
    places.find(({ folder, lenses }) => folder !== "" && lenses.length > 0) ??
    places[0];
  return {
    paths: tree.flatMap(({ type, path }) => (type === "blob" ? path : [])),
    config: settingsText(posix.join(home?.folder ?? "", CONFIG_FILE), home?.config),
    conventions: await Promise.all(CONVENTION_FILES.map(async (path) => (await read(path))?.toString() ?? "")),
    lenses: await Promise.all(
      (home?.lenses ?? []).map(async ({ path }) => ({ file: path, text: settingsText(path, await read(path)) })),
    ),
  };
}

function settingsText(path: string, bytes: Buffer | undefined): string {
  const text = bytes ? textOf(bytes) : "";
  if (text === undefined) throw new UsageError(`Cannot read ${path} of the base branch: save it as UTF-8.`);
  return text;
}
