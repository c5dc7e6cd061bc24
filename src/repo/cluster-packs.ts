import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Env } from "../config/env.ts";
import type { Clone } from "./clone.ts";
import { remove, writeWhole } from "./disk.ts";
import { git } from "./git.ts";
import { inTurn } from "./in-turn.ts";
import { layoutOf } from "./layout.ts";
import { inStore, type ObjectStore } from "./objects.ts";

/** Every snapshot arrives in a pack of its own, and git slows down with the number of packs that it keeps. */
const UNPACK_BELOW_BYTES = 256 * 1024;

const packRoot = (stateDir: string) => join(stateDir, "packs");

/** Which of these names the store has, and as what. */
async function lookUp(
  store: ObjectStore,
  names: readonly string[],
): Promise<({ id: string; type: string } | undefined)[]> {
  if (names.length === 0) return [];
  const input = `${names.join("\n")}\n`;
  const lines = await git(["cat-file", "--batch-check=%(objectname) %(objecttype)"], inStore(store, { input }));
  return lines
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [id = "", type = ""] = line.split(" ");
      return ["commit", "tree", "blob"].includes(type) ? { id, type } : undefined;
    });
}

export async function presentObjects(store: ObjectStore, ids: readonly string[]): Promise<string[]> {
  return (await lookUp(store, ids)).flatMap((object) => object?.id ?? []);
}

/** Those of `ids` that the clone has or the user's repository can give it, and the commits of their submodules. */
export async function gatherObjects(clone: Clone, work: string, ids: readonly string[]): Promise<string[]> {
  const found = await lookUp(clone, [...ids, ...ids.map((id) => `${id}:.gitmodules`)]);
  const gathered = new Set<string>();
  for (const [index, id] of ids.entries()) {
    // Any text of that shape is taken for an id, so one that names nothing is no fault.
    const fetch = () =>
      clone.fetch(id, work).then(
        () => true,
        () => false,
      );
    if (!found[index] && !(await fetch())) continue;
    gathered.add(id);
    if (found[index] && !found[ids.length + index]) continue;
    for (const { commit, available } of (await layoutOf(clone, id)).submodules) if (available) gathered.add(commit);
  }
  return [...gathered];
}

/** A folder for a pack on its way, on the same disk as the store. */
export async function packFolder({ stateDir }: ObjectStore): Promise<string> {
  await mkdir(packRoot(stateDir), { recursive: true });
  return mkdtemp(`${packRoot(stateDir)}/`);
}

/** Removes the packs that were on their way when the last process was killed. */
export function sweepPacks(stateDir: string): Promise<void> {
  return remove(packRoot(stateDir));
}

/** Writes all that `wants` reach and `haves` do not into `folder`, and returns the file. */
export async function writePack(
  store: ObjectStore,
  { wants, haves, folder }: { wants: readonly string[]; haves: readonly string[]; folder: string },
): Promise<string> {
  // Leaving out a commit spares its files only for its descendants, and a snapshot is nobody's descendant.
  const known = await lookUp(store, [...haves, ...haves.map((id) => `${id}^{tree}`)]);
  const input = `${[...wants, ...known.flatMap((object) => (object ? `^${object.id}` : []))].join("\n")}\n`;
  const args = ["pack-objects", "--revs", "--quiet", "--delta-base-offset", join(folder, "out")];
  return join(folder, `out-${(await git(args, inStore(store, { input }))).trim()}.pack`);
}

/** Takes in a file named `*.pack`. Git names each object by its content, so a pack can add objects and alter none. */
export async function readPack(store: ObjectStore, file: string): Promise<void> {
  if ((await stat(file)).size < UNPACK_BELOW_BYTES) {
    await git(["unpack-objects", "-q"], inStore(store, { input: await readFile(file) }));
    return;
  }
  const name = (await git(["index-pack", "--no-rev-index", file], inStore(store))).trim();
  const packs = join(store.dir, "objects", "pack");
  // A pack counts once its index is there.
  await rename(file, join(packs, `pack-${name}.pack`));
  await rename(file.replace(/pack$/, "idx"), join(packs, `pack-${name}.idx`));
}

/** The commits at which a shallow clone's history ends. */
export async function shallowEdge({ dir }: ObjectStore): Promise<string[]> {
  const file = join(dir, "shallow");
  return existsSync(file) ? (await readFile(file, "utf8")).split("\n").filter(Boolean) : [];
}

export async function extendShallowEdge(store: ObjectStore, commits: readonly string[]): Promise<void> {
  if (commits.length === 0) return;
  const edge = new Set([...(await shallowEdge(store)), ...commits]);
  await writeWhole(join(store.dir, "shallow"), `${[...edge].join("\n")}\n`);
}

/** An empty repository that stands in for the user's on a machine without it. `sample` is any of its object ids. */
export function ensureStandIn({ dir, sample, env }: { dir: string; sample: string; env: Env }): Promise<void> {
  return inTurn(`create ${dir}`, async () => {
    if (existsSync(dir)) return;
    const draft = `${dir}-draft`;
    await remove(draft);
    await mkdir(draft, { recursive: true, mode: 0o700 });
    const format = sample.length === 64 ? "sha256" : "sha1";
    await git(["init", "--template=", `--object-format=${format}`], { cwd: draft, env });
    await rename(draft, dir);
  });
}
