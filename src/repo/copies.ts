import { existsSync } from "node:fs";
import { cp, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isFolderStamp, makeFolder, readNote, remove, stampOf, statOf, survey, writeWhole } from "./disk.ts";
import type { Layout } from "./layout.ts";
import { isWithin, tidyPath } from "./paths.ts";

/** Files of `sandbox.copy`, by their path in the worktree. */
export type Copies = Map<string, { source: string; stamp: string }>;

/** The tree always wins: nothing is copied over one of its files, or through one of its links. */
export async function findCopies(repository: string, wanted: readonly string[], layout: Layout): Promise<Copies> {
  const copies: Copies = new Map();
  for (const top of wanted.map(tidyPath)) {
    if (!existsSync(join(repository, top))) continue;
    const source = await realpath(join(repository, top));
    const name = basename(source);
    for (const [found, stamp] of await survey(dirname(source), [name])) {
      const path = tidyPath(top + found.slice(name.length));
      if (isFolderStamp(stamp) || /(^|\/)\.(git|\.)(\/|$)/.test(path)) continue;
      if (isWithin(path, layout.files) || layout.folders.has(path)) continue;
      copies.set(path, { source: join(dirname(source), found), stamp });
    }
  }
  return copies;
}

/** Copies each file that has changed, in the checkout or in the worktree, since it was last copied. */
export async function placeCopies(dir: string, copies: Copies, note: string): Promise<void> {
  if (copies.size === 0) return;
  const placed = new Map(await readNote<[string, string][]>(note));
  for (const [path, { source, stamp }] of copies) {
    const target = join(dir, path);
    const bothStamps = () => {
      const stats = statOf(target);
      return `${stamp} ${stats && stampOf(stats)}`;
    };
    if (placed.get(path) === bothStamps()) continue;
    const stats = statOf(source);
    await makeFolder(dir, dirname(path));
    await remove(target);
    if (stats?.isFile() || stats?.isSymbolicLink()) await cp(source, target, { verbatimSymlinks: true });
    placed.set(path, bothStamps());
  }
  await writeWhole(note, JSON.stringify([...placed]));
}
