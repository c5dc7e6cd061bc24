import { existsSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { remove } from "./disk.ts";
import { cloneDir, type ObjectStore, verbatim } from "./objects.ts";

export function agentGitRoot(stateDir: string): string {
  return join(cloneDir(stateDir), "agents");
}

/**
 * Gives a worktree a throwaway repository that borrows the clone's objects, so that `git status`, `diff` and `log`
 * work for agents and gates. The runtime never reads it: config, hooks or commits that an agent leaves there reach
 * nothing. Returns its folder. The caller adds the index.
 */
export async function resetAgentGit(store: ObjectStore, worktree: { name: string; dir: string; head: string }) {
  const gitDir = join(agentGitRoot(store.stateDir), worktree.name);
  const pointer = join(worktree.dir, ".git");
  await Promise.all([remove(gitDir), remove(pointer)]);
  await Promise.all(["refs", "info", "objects/info"].map((folder) => mkdir(join(gitDir, folder), { recursive: true })));
  const config = await readFile(join(store.dir, "config"), "utf8");
  const shallow = join(store.dir, "shallow");
  await Promise.all([
    writeFile(join(gitDir, "HEAD"), `${worktree.head}\n`),
    writeFile(join(gitDir, "config"), config.replace("bare = true", "bare = false")),
    writeFile(join(gitDir, "info/attributes"), verbatim),
    writeFile(join(gitDir, "objects/info/alternates"), "../../../objects\n"),
    writeFile(pointer, `gitdir: ${gitDir}\n`),
    existsSync(shallow) && cp(shallow, join(gitDir, "shallow")),
  ]);
  return gitDir;
}
