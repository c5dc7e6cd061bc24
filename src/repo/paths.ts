import { posix } from "node:path";
import { shellWord } from "../sandbox/shell-word.ts";

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) folders.push(path.slice(0, end));
  return folders;
}

/** Every folder that holds one of `paths`, parents first. */
export function allFoldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    if (folders.has(path.slice(0, Math.max(0, path.lastIndexOf("/"))))) continue;
    for (const folder of foldersOf(path)) folders.add(folder);
  }
  return folders;
}

/** Whether `path`, or a folder that holds it, is one of `paths`. */
export function isWithin(path: string, paths: { has(path: string): boolean }): boolean {
  return paths.has(path) || foldersOf(path).some((folder) => paths.has(folder));
}

/** A path as git lists it, from one as a person or a model typed it. */
export function tidyPath(path: string): string {
  return posix.normalize(path).replace(/\/$/, "");
}

/** Whether a tidy path stays inside the repository. */
export function isInside(path: string): boolean {
  return !/^\/|^$|^\.\.(\/|$)|\0/.test(path);
}

/** Text as one component of a file or ref name. Different texts give different names. */
export function safeName(text: string): string {
  return text.replace(/[^\w-]/gu, (character) => `%${Buffer.from(character).toString("hex")}%`) || "%";
}

/** A path as one word of a shell command. */
export function quoted(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : shellWord(path);
}
