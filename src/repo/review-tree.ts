import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Clone } from "./clone.ts";
import { remove } from "./disk.ts";
import { asRecords, git } from "./git.ts";
import { inTurn } from "./in-turn.ts";
import { inStore } from "./objects.ts";
import type { Worktree } from "./worktree.ts";

const LINK = "120000";

/** As much of a worktree as it takes to list, search and read. */
export interface Readable extends Pick<Worktree, "dir" | "clone" | "notes"> {
  /** Puts a file or folder on disk, if the tree has it and it is not there yet. */
  bring?(path: string): Promise<void>;
}

/** A tree's index in the folder `notes`, with only the files that are asked for: a lens reads a few of very many. */
export async function openSparseTree(clone: Clone, tree: string, notes: string): Promise<Readable> {
  const dir = join(notes, "files");
  const variables = { GIT_WORK_TREE: dir, GIT_INDEX_FILE: join(notes, "index") };
  const run = (args: string[], input?: string) =>
    git(args, inStore(clone, { cwd: dir, config: { "core.bare": "false" }, variables, input }));
  const checkOut = (paths: string[]) =>
    inTurn(dir, () => run(["checkout-index", "--force", "-z", "--stdin"], asRecords(paths)));

  const [entries] = await Promise.all([clone.entries(tree), remove(notes)]);
  await mkdir(dir, { recursive: true });
  await run(["read-tree", tree]);
  // Where a path leads is worked out on disk, so the links must be there first.
  const links = [...entries].filter(([, { mode }]) => mode === LINK).map(([path]) => path);
  if (links.length > 0) await checkOut(links);
  return {
    ...{ dir, clone, notes },
    async bring(path) {
      if (entries.has(path)) await checkOut([path]);
      else if (entries.keys().some((other) => other.startsWith(`${path}/`)))
        await mkdir(join(dir, path), { recursive: true });
    },
  };
}
