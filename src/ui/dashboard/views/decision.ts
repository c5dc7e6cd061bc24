import type { Config } from "../../../config/schema.ts";
import type { Store } from "../../../store/database.ts";
import { loadWork } from "../../../store/work.ts";
import { isWaiting } from "../../../workflow/machines.ts";
import { capShown } from "../../live/live-work.ts";
import { detailsOf } from "../../work-details.ts";
import type { WorkSummary } from "../../work-summary.ts";

export type Decision = ReturnType<typeof decisionOf>;

/** A piece of work, with what the owner needs in order to act on it. */
export function decisionOf(store: Store, summary: WorkSummary, config: Config) {
  const work = loadWork(store, summary.id);
  const { sprint, todos } = detailsOf(work);
  return {
    ...summary,
    cap_usd: capShown(work, config, summary.spend),
    takes_reply: isWaiting(work),
    plan: summary.cause === "confirmation" && sprint ? { spec: sprint.spec, estimate: sprint.estimate, todos } : null,
  };
}
