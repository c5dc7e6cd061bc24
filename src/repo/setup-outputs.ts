import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { remove, statOf, survey } from "./disk.ts";
import { isLockfile } from "./manifests.ts";
import type { Worktree } from "./worktree.ts";

/** Where package managers and their hooks put things. */
const installed =
  /(^|\/)(node_modules|bower_components|\.yarn|\.pnp\.[\w.]+|\.husky\/_|\.?venv|__pycache__|[^/]+\.egg-info|vendor|\.?deps|\.bundle|Pods|\.env(\.\w+)?|[^/]+\.log)(\/|$)/;

function isInstalled(dir: string, path: string): boolean {
  return (
    installed.test(path) || isLockfile(path) || ["pyvenv.cfg", ".git"].some((name) => statOf(join(dir, path, name)))
  );
}

/** Whether an output may have been made from the sources, and so is stale once they change. */
export function isBuilt(dir: string, output: string): boolean {
  return !output.endsWith("/") && !isInstalled(dir, output) && statOf(join(dir, output))?.size !== 0;
}

/**
 * What set-up has left in the worktree. A folder of dependencies is one entry. Other folders are listed file by file,
 * since an agent may put real files beside those; an empty one ends in a slash.
 */
export async function findOutputs(worktree: Worktree): Promise<string[]> {
  const outputs: string[] = [];
  const queue = await worktree.strays();
  for (const path of queue) {
    const file = join(worktree.dir, path);
    const names = statOf(file)?.isDirectory() && !isInstalled(worktree.dir, path) ? await readdir(file) : undefined;
    if (!names) outputs.push(path);
    else if (names.length === 0) outputs.push(`${path}/`);
    else for (const name of names) queue.push(`${path}/${name}`);
  }
  return outputs;
}

export async function stampOutputs({ dir, outputs }: Worktree): Promise<Map<string, string>> {
  const stamps = await survey(
    dir,
    outputs().filter((path) => !path.endsWith("/")),
  );
  for (const path of outputs()) if (path.endsWith("/") && statOf(join(dir, path))) stamps.set(path, "empty");
  return stamps;
}

/**
 * Whether the outputs are as set-up left them. Files that were only added, such as a test runner's cache, are removed
 * and do not count.
 */
export async function tidyOutputs(worktree: Worktree, tree: string, stamps: [string, string][]): Promise<boolean> {
  const extra = await stampOutputs(worktree);
  for (const [path, stamp] of stamps) {
    if (extra.get(path) !== stamp) return false;
    extra.delete(path);
  }
  const tracked = await worktree.clone.entries(tree);
  if (extra.keys().some((path) => tracked.has(path))) return false;
  for (const path of extra.keys()) await remove(join(worktree.dir, path));
  return true;
}
