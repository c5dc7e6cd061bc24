import { commitTree } from "./commit.ts";
import { gitFailure, records, tryGit } from "./git.ts";
import { inStore, needing, type ObjectStore } from "./objects.ts";
import { noteTree, treeOf } from "./trees.ts";

export interface MergeOptions {
  /** The commit that the work started from. */
  base: string;
  tree: string;
  onto: string;
}

export interface Merged {
  tree: string;
  conflicts: string[];
}

export async function mergeTrees(store: ObjectStore, { base, tree, onto }: MergeOptions): Promise<Merged> {
  if (base === onto) return { tree: await treeOf(store, tree), conflicts: [] };
  return needing(store, [base, tree, onto], async () => {
    // Git 2.39 cannot be told the merge base, so each side becomes a child of it. With a fixed date, the ids in
    // conflict markers are the same when a job is repeated.
    const sides = await Promise.all(
      [onto, tree].map((side) => commitTree(store, { tree: side, parent: base, message: "side", date: "@0 +0000" })),
    );
    const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ...sides];
    // A new file stays where its author put it, even if the other side moved the folder's files away.
    const config = { "merge.directoryRenames": "false" };
    const { exitCode, stdout, stderr } = await tryGit(args, inStore(store, { config }));
    const [merged, ...conflicts] = records(stdout);
    if (!merged || exitCode !== Math.min(conflicts.length, 1)) throw gitFailure(args, store.dir, stderr);
    return { tree: noteTree(store, merged), conflicts };
  });
}
