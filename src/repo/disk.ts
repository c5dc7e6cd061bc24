import { randomUUID } from "node:crypto";
import { lstatSync, type Stats, unlinkSync } from "node:fs";
import { chmod, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode } from "../errors.ts";
import { JobError } from "../workflow/failure.ts";
import { foldersOf } from "./paths.ts";

/** Does not follow a link. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR", "ELOOP", "ENAMETOOLONG")) return undefined;
    throw error;
  }
}

/** A name that was not UTF-8 on disk leads nowhere once it has been read as text. */
export function requireUtf8(dir: string, paths: readonly string[]): void {
  const unreadable = paths.find((path) => path.includes("\uFFFD") && !statOf(join(dir, path)));
  if (unreadable) throw new JobError("setup", `The name of ${join(dir, unreadable)} is not UTF-8. Rename it.`);
}

/** The permissions that git gives a plain and an executable file, where a new folder gets `folderMode`. */
export const checkoutModes = (folderMode: number) => [folderMode & 0o666, folderMode & 0o777];

/** Removes a file or folder, also where a tool left folders read-only. */
export async function remove(path: string): Promise<void> {
  try {
    // Most are absent or a single file, and need no trip through the thread pool.
    if (statOf(path)?.isDirectory()) await rm(path, { recursive: true, force: true });
    else if (statOf(path)) unlinkSync(path);
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM")) throw error;
    await chmod(dirname(path), 0o755);
    if (statOf(path)?.isDirectory()) {
      await chmod(path, 0o755);
      for (const name of await readdir(path)) await remove(join(path, name));
    }
    await rm(path, { recursive: true, force: true });
  }
}

/** Makes the folder `path` inside `root`, in place of any link on the way that could lead out of it. */
export async function makeFolder(root: string, path: string): Promise<void> {
  for (const folder of foldersOf(`${path}/`)) {
    if (statOf(join(root, folder))?.isDirectory() === false) await remove(join(root, folder));
  }
  await mkdir(join(root, path), { recursive: true });
}

export async function namesIn(folder: string): Promise<string[]> {
  return statOf(folder) ? readdir(folder) : [];
}

/** Writes a file whole or not at all, through a draft in `drafts`, which must be on the same disk. */
export async function writeWhole(file: string, text: string, drafts = dirname(file)): Promise<void> {
  const draft = join(drafts, `draft-${randomUUID()}`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(draft, text);
  await rename(draft, file);
}

/** A note that the runtime keeps for itself. Losing one costs only time, so a damaged one counts as absent. */
export async function readNote<T>(file: string): Promise<T | undefined> {
  try {
    return JSON.parse(await readFile(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** Changes whenever the file is written or replaced. */
export function stampOf(stats: Stats): string {
  if (stats.isDirectory()) return `folder ${stats.ino}`;
  // No program can set ctime back. But it also moves when pnpm or uv links the same file into another worktree.
  return `${stats.nlink > 1 ? `m${stats.mtimeMs}` : stats.ctimeMs} ${stats.size} ${stats.ino}`;
}

export const isFolderStamp = (stamp: string) => stamp.startsWith("folder");

/** The stamp of everything at and below `paths`, parents first. Links are not followed. */
export async function survey(root: string, paths: Iterable<string>): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  const queue = [...paths];
  for (const path of queue) {
    const stats = statOf(join(root, path));
    if (!stats) continue;
    stamps.set(path, stampOf(stats));
    if (!stats.isDirectory()) continue;
    for (const name of await readdir(join(root, path))) queue.push(`${path}/${name}`);
  }
  return stamps;
}
