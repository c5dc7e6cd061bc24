import type { Store } from "./database.ts";
import { readMemo, writeMemo } from "./memos.ts";

/** How far `delivery: pull_request` has got with one piece of work. With neither field, no try has ended yet. */
export interface PullRequest {
  url?: string;
  problem?: string;
}

export const pullRequestOf = (store: Store, work: string) => readMemo<PullRequest>(store, `pull-request/${work}`);

export function savePullRequest(store: Store, work: string, pull: PullRequest): void {
  writeMemo(store, `pull-request/${work}`, pull);
}
