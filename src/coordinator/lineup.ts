import type { Config } from "../config/schema.ts";
import { type Cap, capFor } from "../cost/caps.ts";
import { castingOf, chooseModel, escalates, type Lineup, summarizerFor } from "../cost/choose-model.ts";
import { escalationCost } from "../cost/escalation.ts";
import type { Model } from "../cost/model.ts";
import { ratesFor } from "../cost/prices.ts";
import type { JobOrder } from "../steps/order.ts";
import type { Store } from "../store/database.ts";
import { chargedToWork } from "../store/ledger.ts";
import { JobError } from "../workflow/failure.ts";
import type { Job } from "../workflow/job.ts";
import { capScopeOf, type Work } from "../workflow/machines.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import type { Terms } from "../workflow/work.ts";

export function lineupOf(terms: Pick<Terms, "options" | "policy" | "family">, config: Config): Lineup {
  return { config, stance: terms.policy.stance, model: terms.options.model, family: terms.family };
}

export function capOf(work: Work, config: Config): Cap {
  return capFor(capScopeOf(work), config, work.options.cap);
}

/** The model and session of a job that calls a model. */
export function castJob(
  store: Store,
  work: Work,
  job: Job,
  config: Config,
): (JobOrder["agent"] & { role: string }) | undefined {
  const { spec } = job;
  if (spec.type !== "step") return undefined;
  const lineup = lineupOf(work, config);
  const casting = { ...castingOf(spec.step), risk: spec.risk };
  const building = casting.seat === "developer";
  const stronger = building && escalates(spec.failedAttempts) && chooseModel(lineup, { ...casting, escalated: true });
  const model = stronger && canAfford(store, work, job, stronger, config) ? stronger : chooseModel(lineup, casting);
  if (!model) throw new JobError("setup", `No model is set for ${spec.step}. Name one with --model.`);
  return {
    model,
    summarizer: summarizerFor(lineup, model),
    role: STEP_ROLES[spec.step],
    session: building ? `${work.id}/${job.lane}/developer` : job.id,
    attribution: job.attribution ?? work.id,
  };
}

/** The job's own calls are left out, so that a step that is resumed stays on the model that it began with. */
function canAfford(store: Store, work: Work, job: Job, model: Model, config: Config): boolean {
  const cap = capOf(work, config);
  const rates = ratesFor(model, config);
  const { usd } = chargedToWork(store, work.id, { withSubscription: cap.explicit, exceptJob: job.id });
  return !rates || usd.settled + escalationCost(rates) <= cap.usd;
}
