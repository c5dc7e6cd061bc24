import { chmodSync, existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Clone } from "./clone.ts";
import { requireUtf8, statOf } from "./disk.ts";
import { fetchInto, hasObject } from "./objects.ts";
import { allFoldersOf } from "./paths.ts";

/** The paths that a tree puts on disk, those of its submodules included. */
export interface Layout {
  files: Set<string>;
  folders: Set<string>;
  /** Outer ones first. One is not available if the user's checkout does not have its commit. */
  submodules: { path: string; commit: string; available: boolean }[];
}

export async function layoutOf(clone: Clone, tree: string): Promise<Layout> {
  const files = new Set<string>();
  const submodules: Layout["submodules"] = [];
  const queue = [{ prefix: "", treeish: tree }];
  for (const { prefix, treeish } of queue) {
    for (const [name, { isSubmodule, id }] of await clone.entries(treeish)) {
      const path = prefix + name;
      if (!isSubmodule) {
        files.add(path);
        continue;
      }
      const available = await fetchSubmodule(clone, path, id);
      submodules.push({ path, commit: id, available });
      if (available) queue.push({ prefix: `${path}/`, treeish: id });
    }
  }
  return { files, submodules, folders: allFoldersOf([...files, ...submodules.map(({ path }) => `${path}/`)]) };
}

/** Only from the user's checkout: the address in .gitmodules is the repository's word, and is never contacted. */
async function fetchSubmodule(clone: Clone, path: string, commit: string): Promise<boolean> {
  if (await hasObject(clone, commit)) return true;
  const source = join(clone.repository, path);
  if (!existsSync(join(source, ".git"))) return false;
  return fetchInto(clone, source, commit).then(
    () => true,
    () => false,
  );
}

/**
 * The topmost paths in `dir` that are neither in the layout nor kept. Git cannot be asked for them: it does not list
 * what lies in a submodule or in a folder called `.git`.
 */
export async function findStrays(dir: string, layout: Layout, kept: ReadonlySet<string>): Promise<string[]> {
  const aboveKept = allFoldersOf(kept);
  const strays: string[] = [];
  const visit = async (prefix: string) => {
    const inner: string[] = [];
    for (const entry of await readdir(join(dir, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (path === ".git" || kept.has(path)) continue;
      if (!entry.isDirectory()) {
        if (!layout.files.has(path)) strays.push(path);
      } else if (layout.folders.has(path) || aboveKept.has(path)) {
        inner.push(`${path}/`);
      } else {
        strays.push(path);
      }
    }
    requireUtf8(dir, inner);
    await Promise.all(inner.map(visit));
  };
  await visit("");
  return strays;
}

/** Git keeps no mode for a folder, so it would leave one that an agent has made read-only. `dir` holds the layout. */
export function resetFolderModes(dir: string, layout: Layout, mode: number): void {
  for (const path of ["", ...layout.folders]) {
    const stats = statOf(join(dir, path));
    if (stats?.isDirectory() && stats.mode !== mode) chmodSync(join(dir, path), mode);
  }
}
