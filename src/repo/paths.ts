import { posix } from "node:path";
import { shellWord } from "../sandbox/shell-word.ts";

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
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
