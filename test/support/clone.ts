import { openClone } from "../../src/repo/clone.ts";
import { openWorktree } from "../../src/repo/worktree.ts";
import { type Files, git, makeRepo, tempDir, writeFiles } from "./git.ts";

/** The runtime's clone of a repository, or of a new one that holds `source`, with HEAD fetched. */
export async function cloneOf(source: string | Files, variables: Record<string, string> = {}) {
  const repository = typeof source === "string" ? source : makeRepo(source);
  const stateDir = tempDir();
  const env = { PATH: process.env.PATH, HOME: tempDir(), ...variables };
  const clone = await openClone({ repository, stateDir, env });
  const base = git(repository, "rev-parse", "HEAD");
  await clone.fetch(base, "R1");
  const tree = await clone.treeOf(base);
  const open = (options: Partial<Parameters<typeof openWorktree>[0]> = {}) =>
    openWorktree({ clone, name: "R1-build", base, tree, byProducts: [], copy: [], ...options });
  return {
    ...{ repository, stateDir, env, clone, base, tree, open },
    /** The tree that results when an agent writes these files. */
    async treeWith(files: Files) {
      const worktree = await open({ name: "R1-scratch" });
      writeFiles(worktree.dir, files);
      return worktree.snapshot();
    },
  };
}
