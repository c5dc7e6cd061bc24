import type { Env } from "../config/env.ts";
import { type CommitOptions, commitOnce } from "./commit.ts";
import { type Delivery, deliver, type MergeOutcome, mergeIntoCheckout } from "./deliver.ts";
import { type Merged, type MergeOptions, mergeTrees } from "./merge.ts";
import { cloneDir, ensureStore, fetchInto, isObjectId, type ObjectStore, refOf, resolve, writeRef } from "./objects.ts";
import { readTrees, type Trees } from "./trees.ts";

/** The runtime's own copy of the repository.  */
export interface Clone extends ObjectStore, Trees {
  /** Brings a commit from the user's repository, and pins it for that work. */
  fetch(commit: string, work: string): Promise<void>;
  /** Keeps a tree or commit from `git gc`. */
  pin(work: string, name: string, object: string): Promise<void>;
  /** Replays `base..tree` onto the commit `onto`, without a checkout. With conflicts, the tree holds the markers. */
  merge(options: MergeOptions): Promise<Merged>;
  /** The same job always gives the same commit. Its author is the user where git knows them, else Tightship. */
  commit(options: CommitOptions): Promise<string>;
  /**
   * Creates or fast-forwards the branch in the user's repository, or NAME-2 and so on if it is checked out or has
   * moved elsewhere. Returns the name used, which is the same when repeated.
   */
  deliver(delivery: Delivery): Promise<string>;
  /** Fast-forwards the user's current branch, only if it is `branch` and the checkout is clean. */
  mergeIntoCheckout(delivery: Delivery): Promise<MergeOutcome>;
}

export async function openClone(options: { repository: string; stateDir: string; env: Env }): Promise<Clone> {
  const { repository, stateDir, env } = options;
  const store: ObjectStore = { repository, stateDir, env, dir: cloneDir(stateDir) };
  await ensureStore(store);
  const pin: Clone["pin"] = async (work, name, object) =>
    writeRef(store, refOf(work, name), await resolve(store, object, "object"));
  return {
    ...store,
    ...readTrees(store),
    pin,
    async fetch(commit, work) {
      await fetchInto(store, repository, commit);
      const name = `fetched-${commit}`;
      await (isObjectId(commit) ? writeRef(store, refOf(work, name), commit) : pin(work, name, commit));
    },
    merge: (merge) => mergeTrees(store, merge),
    commit: (commit) => commitOnce(store, commit),
    deliver: (delivery) => deliver(store, delivery),
    mergeIntoCheckout: (delivery) => mergeIntoCheckout(store, delivery),
  };
}
