import type { Config } from "../config/schema.ts";
import { type Cap, capCounts, capFor } from "../cost/caps.ts";
import { castingOf, chooseModel, escalates, type Lineup, summarizerFor } from "../cost/choose-model.ts";
import { escalationCost } from "../cost/escalation.ts";
import type { Model } from "../cost/model.ts";
import { ratesFor } from "../cost/prices.ts";
import type { JobOrder } from "../steps/order.ts";
import { findJob } from "../store/jobs.ts";
import { type Charged, chargedToDay, chargedToWork, spendOf } from "../store/ledger.ts";
import { JobError } from "../workflow/failure.ts";
import type { Job } from "../workflow/job.ts";
import { capScopeOf, type Work } from "../workflow/machines.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import type { Terms } from "../workflow/work.ts";
import { dayOf } from "./clock.ts";
import type { Runtime } from "./runtime.ts";

export function lineupOf(terms: Pick<Terms, "options" | "policy" | "family">, config: Config): Lineup {
  return { config, stance: terms.policy.stance, model: terms.options.model, family: terms.family };
}

export function capOf(work: Work, config: Config): Cap {
  return capFor(capScopeOf(work), config, work.options.cap);
}

/** The model and session of a job that calls a model. */
export function castJob(
  runtime: Runtime,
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
  const model = stronger && movesUp(runtime, work, job, stronger, config) ? stronger : chooseModel(lineup, casting);
  if (!model) throw new JobError("setup", `No model is set for ${spec.step}. Name one with --model.`);
  return {
    model,
    summarizer: summarizerFor(lineup, model),
    role: STEP_ROLES[spec.step],
    session: building ? `${work.id}/${job.lane}/developer` : job.id,
    attribution: job.attribution ?? work.id,
  };
}

/** A step that is resumed stays on the model that it began with, since another could not continue its session. */
function movesUp({ store, clock }: Runtime, work: Work, job: Job, stronger: Model, config: Config): boolean {
  if (spendOf(store, { work: work.id, job: job.id }).calls > 0) return findJob(store, job.id)?.model === stronger.id;
  const rates = ratesFor(stronger, config);
  if (!rates) return true;
  const [own, day] = [capOf(work, config), capFor("day", config)];
  const holds = (cap: Cap, { settled }: Charged) =>
    !capCounts(cap, work.subscriptions.includes(stronger.backend)) || settled + escalationCost(rates) <= cap.usd;
  return (
    holds(own, chargedToWork(store, work.id, { withSubscription: own.explicit }).usd) &&
    holds(day, chargedToDay(store, dayOf(clock.now(), config.sprint.timezone), day.explicit))
  );
}
