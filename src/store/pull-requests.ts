import type { Store } from "./database.ts";
import { readMemo, writeMemo } from "./memos.ts";

/** How far a piece of work has got with its pull request, or a review with its comment. Empty until a try has ended. */
export interface PullRequest {
  url?: string;
  problem?: string;
  /** The comment was left as it is, since it is about a newer push. */
  superseded?: boolean;
}

export const pullRequestOf = (store: Store, work: string) => readMemo<PullRequest>(store, `pull-request/${work}`);

export function savePullRequest(store: Store, work: string, pull: PullRequest): void {
  writeMemo(store, `pull-request/${work}`, pull);
}
