import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { remove } from "./disk.ts";
import { cloneDir, type ObjectStore, verbatim } from "./objects.ts";

export function agentGitRoot(stateDir: string): string {
  return join(cloneDir(stateDir), "agents");
}

/**
 * Gives a worktree a throwaway repository that borrows the clone's objects, so that `git status`, `diff` and `log`
 * work for agents and gates. The runtime never reads it: config, hooks or commits that an agent leaves there reach
 * nothing.
 */
export async function resetAgentGit(
  store: ObjectStore,
  worktree: { name: string; dir: string; head: string; index: string; ignored: string },
): Promise<void> {
  const gitDir = join(agentGitRoot(store.stateDir), worktree.name);
  const pointer = join(worktree.dir, ".git");
  await Promise.all([remove(gitDir), remove(pointer)]);
  const shallow = join(store.dir, "shallow");
  const files = {
    HEAD: `${worktree.head}\n`,
    config: readFileSync(join(store.dir, "config"), "utf8").replace("bare = true", "bare = false"),
    "info/attributes": verbatim,
    "info/exclude": worktree.ignored,
    "objects/info/alternates": "../../../objects\n",
    ...(existsSync(shallow) && { shallow: readFileSync(shallow) }),
  };
  for (const folder of ["refs", "info", "objects/info"]) mkdirSync(join(gitDir, folder), { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(gitDir, name), content);
  // With the tree staged, a gate that asks git for the files is told of the new ones too.
  cpSync(worktree.index, join(gitDir, "index"), { preserveTimestamps: true });
  writeFileSync(pointer, `gitdir: ${gitDir}\n`);
}
