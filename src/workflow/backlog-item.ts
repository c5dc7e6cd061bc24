export const ITEM_KINDS = ["bug", "feature", "enhancement", "chore"] as const;

/** `proposed` waits for a person's approval. `carried_over` waits for a sprint, like `pending`, after one has failed it. */
export const ITEM_STATUSES = ["proposed", "pending", "selected", "blocked", "done", "carried_over", "dropped"] as const;
export type ItemStatus = (typeof ITEM_STATUSES)[number];

/** Work that is wanted, and that no sprint has finished yet. */
export interface Item {
  id: string;
  title: string;
  summary: string;
  kind: (typeof ITEM_KINDS)[number];
  /** `user`, `sourcer` or `recovery`, or whatever an imported item had. */
  source: string;
  acceptance_criteria: string[];
  /** 1 is first, and 0 is unranked. */
  priority_rank: number;
  status: ItemStatus;
  /** The sprint or request that took it last. */
  work: string | null;
  /** The sprints that failed to deliver it since a person last vouched for it. */
  failures: number;
  /** Why it is carried over or blocked. */
  reason: string;
  /** The owner's commit when it was blocked. Another commit may have removed the cause. Null waits for a person. */
  blocked_at: string | null;
  created_at: number;
  updated_at: number;
}

/** The same for texts that differ only in letter case, spacing or closing punctuation. */
export function fingerprintOf(...texts: string[]): string {
  return texts
    .map((text) =>
      text
        .normalize("NFKC")
        .toLowerCase()
        .replace(/\s+/g, " ")
        .trim()
        .replace(/[.!。]$/, ""),
    )
    .join("\n")
    .trim();
}

/** One carry-over, then it waits for a person or a new commit, so that work which always fails stops costing money. */
export function afterFailure(item: Item, reason: string, head: string): Item {
  const failures = item.failures + 1;
  return {
    ...item,
    failures,
    reason,
    ...(failures > 1 ? { status: "blocked", blocked_at: head } : { status: "carried_over" }),
  };
}
