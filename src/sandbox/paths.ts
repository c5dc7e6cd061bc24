import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Env } from "../config/env.ts";

export function homeOf(env: Env): string {
  return env.HOME || homedir();
}

export function expandHome(path: string, env: Env): string {
  return path.replace(/^~(?=\/|$)/, () => homeOf(env));
}

/** Whether `path` is `folder` or lies inside it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** `path` and every folder above it, nearest first. */
export function lineage(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...lineage(dirname(path))];
}

/** The path without symlinks, or nothing if it is missing or out of reach. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** The absolute folders of PATH. A relative one would name files that an agent wrote. */
export function pathFolders(env: Env): string[] {
  const folders = (env.PATH ?? "/usr/bin:/bin").split(delimiter).filter((folder) => isAbsolute(folder));
  return [...new Set(folders.map((folder) => resolve(folder)))];
}

export function findProgram(name: string, env: Env): string | undefined {
  const candidates = name.includes("/") ? [resolve(name)] : pathFolders(env).map((folder) => join(folder, name));
  return candidates.find((file) => {
    try {
      accessSync(file, constants.X_OK);
      return statSync(file).isFile();
    } catch {
      return false;
    }
  });
}
