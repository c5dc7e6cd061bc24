import { mkdir, readFile, readlink, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { runProgram } from "../sandbox/spawn.ts";
import { namesIn, readNote, remove, statOf, writeWhole } from "./disk.ts";
import { inTurn } from "./in-turn.ts";
import { isWithin } from "./paths.ts";
import type { Worktree } from "./worktree.ts";

export interface Cached {
  outputs: string[];
  /** Set-up also builds something, so it has to run on top of these. */
  builds: boolean;
}

const keptEntries = 3;

const cacheOf = (worktree: Worktree) => join(worktree.clone.stateDir, "setup-cache");

/** Copies an earlier set-up's outputs into a worktree that has none. */
export function takeFromCache(worktree: Worktree, tree: string, key: string): Promise<Cached | undefined> {
  const entry = join(cacheOf(worktree), key);
  return inTurn(cacheOf(worktree), async () => {
    const cached = await readNote<Cached>(join(entry, "entry.json"));
    const tracked = await worktree.clone.entries(tree);
    if (!cached || cached.outputs.some((path) => isWithin(path, tracked) || isTaken(worktree, path))) return undefined;
    await utimes(entry, new Date(), new Date());
    if (await copyAll(worktree, cached.outputs, join(entry, "files"), worktree.dir)) return cached;
    await Promise.all([remove(entry), worktree.clean()]);
    return undefined;
  });
}

function isTaken({ dir }: Worktree, path: string): boolean {
  return !path.endsWith("/") && statOf(join(dir, path)) !== undefined;
}

/** Keeps a copy for other worktrees, unless the outputs work only where they are. `files` is all that they hold. */
export function putInCache(worktree: Worktree, key: string, cached: Cached, files: Iterable<string>): Promise<void> {
  const cache = cacheOf(worktree);
  const entry = join(cache, key);
  return inTurn(cache, async () => {
    if (cached.outputs.length === 0 || statOf(join(entry, "entry.json"))) return;
    for (const path of files) if (await isTiedToFolder(worktree.dir, path)) return;
    await remove(entry);
    const age = (name: string) => statOf(join(cache, name))?.mtimeMs ?? 0;
    const older = (await namesIn(cache)).sort((a, b) => age(b) - age(a)).slice(keptEntries - 1);
    for (const name of older) {
      // The entry goes first, so that a crash leaves nothing that looks whole.
      await remove(join(cache, name, "entry.json"));
      await remove(join(cache, name));
    }
    const copied = await copyAll(worktree, cached.outputs, worktree.dir, join(entry, "files"));
    await (copied ? writeWhole(join(entry, "entry.json"), JSON.stringify(cached)) : remove(entry));
  });
}

/** A Python environment or editable install, or a link or launcher that holds the worktree's own path. */
async function isTiedToFolder(dir: string, path: string): Promise<boolean> {
  if (/(^|\/)pyvenv\.cfg$|\.egg-info$/.test(path)) return true;
  const file = join(dir, path);
  const stats = statOf(file);
  if (stats?.isSymbolicLink()) return (await readlink(file)).startsWith(dir);
  const isLauncher = /(^|\/)\.?bin\/[^/]+$|\.pth$/.test(path) && stats?.isFile() && stats.size < 65_536;
  return Boolean(isLauncher) && (await readFile(file)).includes(dir);
}

async function copyAll({ clone }: Worktree, paths: readonly string[], from: string, to: string): Promise<boolean> {
  for (const path of paths) {
    const isEmptyFolder = path.endsWith("/");
    await mkdir(isEmptyFolder ? join(to, path) : dirname(join(to, path)), { recursive: true });
    if (isEmptyFolder) continue;
    // Several times faster than `fs.cp`, and it shares blocks where the disk can.
    const args = ["-RPp", join(from, path), join(to, path)];
    if ((await runProgram({ file: "cp", args, env: { PATH: clone.env.PATH } })).exitCode !== 0) return false;
  }
  return true;
}
