import type { Config } from "../config/schema.ts";
import { sizeOf } from "../context/tokens.ts";
import { capFor } from "../cost/caps.ts";
import { type Estimate, estimateWork } from "../cost/estimate.ts";
import { haltIfOverCap } from "../cost/estimate-halt.ts";
import type { Outline } from "../cost/estimate-outline.ts";
import type { Store } from "../store/database.ts";
import { pastSteps } from "../store/estimate-history.ts";
import { chargedToWork } from "../store/ledger.ts";
import type { Job } from "../workflow/job.ts";
import type { Work } from "../workflow/machines.ts";
import type { Terms } from "../workflow/work.ts";
import { lineupOf } from "./lineup.ts";
import { squadOutline } from "./squad-outline.ts";

/**
 * The estimate of what `work` has still to do, calibrated on the ledger and checked against what is left of its cap.
 * Before the work exists, its terms are enough.
 */
export function estimateFor(store: Store, work: Terms & { id?: string }, config: Config, outline: Outline): Estimate {
  const cap = capFor(outline.kind, config, work.options.cap);
  const { usd } = chargedToWork(store, work.id ?? "", { withSubscription: cap.explicit });
  return estimateWork(outline, {
    lineup: lineupOf(work, config),
    cap,
    spentUsd: usd.settled,
    subscriptions: work.subscriptions,
    history: pastSteps(store),
  });
}

/** Called before every attempt. Only work that has not begun can be refused, so a resume never is for what it has paid. */
export function admitJob(store: Store, work: Work, job: Job, config: Config): void {
  const outline = outlineAhead(work, job);
  if (outline) haltIfOverCap(estimateFor(store, work, config, outline), work.id);
}

/** What lies ahead, if this job is the one that opens the work. */
function outlineAhead(work: Work, { spec }: Job): Outline | undefined {
  if (spec.type !== "baseline") return undefined;
  if (work.kind === "request") return { kind: "request", taskTokens: sizeOf(work.task).likely };
  if (work.kind === "sprint") return { kind: "sprint", todos: work.requirements.length || undefined };
  if (work.kind === "squad") return squadOutline(work);
  return undefined;
}
