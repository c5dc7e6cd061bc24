import { join } from "node:path";
import type { Env } from "../config/env.ts";
import { runProgram } from "../sandbox/spawn.ts";
import { agentGitRoot } from "./agent-git.ts";
import { namesIn, remove } from "./disk.ts";
import { cloneDir } from "./objects.ts";
import { safeName } from "./paths.ts";
import { keepSpare } from "./spares.ts";

const worktreeRoot = (stateDir: string) => join(stateDir, "worktrees");
const notesRoot = (stateDir: string) => join(stateDir, "worktree-notes");
export const indexIn = (notes: string) => join(notes, "index");

/** Where the worktree with this safe name has its files, its notes, and the runtime's index among those. */
export function foldersFor(stateDir: string, name: string) {
  const notes = join(notesRoot(stateDir), name);
  return { dir: join(worktreeRoot(stateDir), name), notes, index: indexIn(notes) };
}

const workOf = (name: string) => name.replace(/-[^-]*$/, "");

const allRoots = (stateDir: string) => [notesRoot(stateDir), agentGitRoot(stateDir), worktreeRoot(stateDir)];

/** The ids of the work that has a worktree, or a part of one after a clean-up that was cut off. */
export async function workWithWorktrees(stateDir: string): Promise<string[]> {
  return [...new Set((await Promise.all(allRoots(stateDir).map(namesIn))).flat().map(workOf))];
}

/** Removes every worktree named `WORK-SLOT`. */
export async function removeWorktrees({ stateDir, work, env }: { stateDir: string; work: string; env: Env }) {
  const ours = async (root: string) => (await namesIn(root)).filter((name) => workOf(name) === safeName(work));
  const store = { stateDir, env, dir: cloneDir(stateDir) };
  const names = await ours(worktreeRoot(stateDir));
  // One that cannot be kept is removed with the rest.
  await Promise.allSettled(names.map((name) => keepSpare(store, foldersFor(stateDir, name))));
  const paths: string[] = [];
  for (const root of allRoots(stateDir)) {
    paths.push(...(await ours(root)).map((name) => join(root, name)));
  }
  // Several times faster than `fs.rm`, but stopped by a read-only folder.
  if (paths.length > 0) await runProgram({ file: "rm", args: ["-rf", "--", ...paths], env: { PATH: env.PATH } });
  for (const path of paths) await remove(path);
}
