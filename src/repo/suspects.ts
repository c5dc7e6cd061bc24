import { posix } from "node:path";
import type { FileChange } from "../workflow/evidence.ts";
import { allFoldersOf, foldersOf } from "./paths.ts";
import type { Entry } from "./trees.ts";

/**
 * New files that resemble known by-products. An incremental build leaves alone what the developer's own run has built
 * already, so that the gates did not touch them proves nothing.
 */
export function lookAlikes(options: {
  changes: readonly FileChange[];
  byProducts: ReadonlySet<string>;
  base: ReadonlyMap<string, Entry>;
  tree: ReadonlyMap<string, Entry>;
}): string[] {
  const tracked = options.byProducts.size > 0 ? [...options.base.keys()] : [];
  const folders = allFoldersOf(tracked);
  const endings = new Set(tracked.map((path) => posix.extname(path)));
  // An ending that the repository never uses, such as `.o`, is enough. Any other has to be in the same place.
  const kindOf = (path: string) => {
    const ending = posix.extname(path);
    const home = foldersOf(path).find((folder) => !folders.has(folder)) ?? posix.dirname(path);
    return ending && !endings.has(ending) ? ending : `${shapeOf(home)}/*${ending}`;
  };
  const kinds = new Set([...options.byProducts].map(kindOf));
  const isProgram = ({ path, added }: FileChange) => added === 0 && options.tree.get(path)?.mode === "100755";
  return options.changes
    .filter((change) => change.status === "added" && (kinds.has(kindOf(change.path)) || isProgram(change)))
    .map(({ path }) => path);
}

/** Tells whether a path is one of a series that the gates name anew on each run, by time, process id or hash. */
export function inSeries(firstRun: readonly string[], secondRun: readonly string[]): (path: string) => boolean {
  const repeated = new Set(firstRun);
  const earlier = new Set(firstRun.map(shapeOf));
  const fresh = new Set(secondRun.filter((path) => !repeated.has(path)).map(shapeOf));
  return (path) => /\d{3}|[\da-f]{8}/i.test(path) && earlier.has(shapeOf(path)) && fresh.has(shapeOf(path));
}

function shapeOf(path: string): string {
  return path.replace(/[\da-f]+/gi, (run) => (/\d/.test(run) ? "#" : run));
}
