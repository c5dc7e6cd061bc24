import { posix } from "node:path";

/** What tools leave behind under the same name in every project. `*` stands for the start of a name. */
const litter = [
  "node_modules",
  ".nyc_output",
  ".eslintcache",
  "*.tsbuildinfo",
  "__pycache__",
  "*.pyc",
  "*.egg-info",
  ".venv",
  ".tox",
  ".coverage",
  ".hypothesis",
  ".DS_Store",
];
const mayBeLitter = new RegExp(litter.join("|").replaceAll("*", "").replaceAll(".", "\\."));

/** Lines for an ignore file. A name that the repository or the plan uses for files of its own is litter only at the top. */
export function litterPatterns(realPaths: readonly string[]): string[] {
  const alike = realPaths.filter((path) => mayBeLitter.test(path));
  const names = new Set(alike.flatMap((path) => path.split("/")));
  const tops = new Set(alike.map((path) => path.split("/")[0] ?? ""));
  const uses = (used: Set<string>, name: string) =>
    name.startsWith("*") ? [...used].some((other) => other.endsWith(name.slice(1))) : used.has(name);
  return litter.flatMap((name) => {
    if (!uses(names, name)) return [name, `!**/*fixtures*/**/${name}`];
    return uses(tops, name) ? [] : [`/${name}`];
  });
}

/** Folders that declare themselves a cache or a virtual environment, whatever they are called: Cargo's `target`. */
export function selfDeclaredLitter(newFiles: readonly string[]): Set<string> {
  const markers = newFiles.filter((path) => /\/(CACHEDIR\.TAG|pyvenv\.cfg)$/.test(path) && !/fixtures/.test(path));
  return new Set(markers.map((path) => posix.dirname(path)));
}
