import type { Store } from "../store/database.ts";
import { readMemo, writeMemo } from "../store/memos.ts";
import { NO_MEMORY } from "../workflow/review-findings.ts";
import { memoryOf } from "../workflow/review-outcome.ts";
import type { Memory } from "../workflow/review-schemas.ts";
import type { Change } from "./runtime.ts";

interface Kept {
  memory: Memory;
  head?: string;
}

export function keepReviewMemory(store: Store, { work, standing }: Change): void {
  if (work.kind !== "review" || work.subject === undefined || standing.status === "running") return;
  writeMemo(store, `reviews/${work.subject}`, { memory: memoryOf(work.panel), head: work.pull?.head } satisfies Kept);
}

/** A pull request's comment knows of reviews on other machines, so it wins unless this one has seen the same commit. */
export function recallReview(store: Store, subject: string | undefined, pull?: Partial<Kept>): Memory {
  const kept = subject === undefined ? undefined : readMemo<Kept>(store, `reviews/${subject}`);
  return (kept?.head === pull?.head ? kept?.memory : undefined) ?? pull?.memory ?? kept?.memory ?? NO_MEMORY;
}
