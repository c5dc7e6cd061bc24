import { join, posix } from "node:path";
import { checkoutModes, statOf } from "./disk.ts";
import type { Differences, IndexFile } from "./index-file.ts";
import { foldersOf } from "./paths.ts";
import type { Entry } from "./trees.ts";

/** Takes the differences into the index, less the by-products. Returns whether there were any. */
export async function stage(options: {
  dir: string;
  index: IndexFile;
  found: Differences;
  base: ReadonlyMap<string, Entry>;
  byProducts: ReadonlySet<string>;
  /** Planned files that are not in the tree, and that neither set-up nor `sandbox.copy` brought. */
  expected: readonly string[];
}): Promise<boolean> {
  const { dir, index, found, base, byProducts } = options;
  const isReal = (path: string) => !byProducts.has(path) && !base.get(path)?.isSubmodule;
  const changed = found.changed.filter(isReal);
  const added = found.added.filter(isReal);
  const ignored = options.expected.filter((path) => !added.includes(path) && statOf(join(dir, path))?.isFile());
  const rulesChanged = [...changed, ...added].some((path) => posix.basename(path) === ".gitignore");

  // Git finds such a path only in a pass over all files: it cannot be given one by name.
  const isOdd = (path: string) =>
    path.includes("\uFFFD") || foldersOf(path).some((folder) => statOf(join(dir, folder))?.isSymbolicLink());
  if (changed.some(isOdd)) {
    const submodules = [...base].filter(([, entry]) => entry.isSubmodule).map(([path]) => path);
    await index.stageChanged([...submodules, ...found.changed.filter((path) => !isReal(path))]);
    await index.stagePaths(added);
  } else {
    await index.stagePaths([...changed, ...added]);
  }
  if (ignored.length === 0 && !rulesChanged) return changed.length + added.length > 0;

  // Some repositories track files that their own .gitignore matches. A planned file beside those is one more.
  const kindOf = (path: string) => `${posix.dirname(path)}/*${posix.extname(path)}`;
  const listed = await index.listIgnored();
  const trackedKinds = new Set(listed.filter((path) => base.has(path)).map(kindOf));
  const isWanted = (path: string) => trackedKinds.has(kindOf(path));
  await index.stagePaths(ignored.filter((path) => posix.extname(path) && isWanted(path)));
  // An earlier snapshot may have taken in what the agent has only now told git to ignore.
  if (rulesChanged)
    await index.set(
      listed.filter((path) => !isWanted(path)),
      base,
    );
  return true;
}

/** A hard link, or other permissions than those that git would give. `folderMode` is that of a new folder. */
export function hasMoreThanGitKeeps(file: string, folderMode: number): boolean {
  const stats = statOf(file);
  return stats?.isFile() === true && (stats.nlink > 1 || !checkoutModes(folderMode).includes(stats.mode & 0o7777));
}
