import { UsageError } from "../errors.ts";
import { type Cap, capCounts } from "./caps.ts";
import { chooseModel, type Lineup } from "./choose-model.ts";
import { lowEstimate } from "./estimate-floor.ts";
import { type PastStep, replayCalls, typicalRun } from "./estimate-history.ts";
import { loadOn, SIZES, type Size } from "./estimate-loads.ts";
import { type Outline, type OutlinedStep, stepsOf } from "./estimate-outline.ts";
import type { Model } from "./model.ts";
import { invocationPrice, PRICE_LIST, tariffOf } from "./prices.ts";
import { type Bill, billOf, type CacheState, projectCalls, sum } from "./projection.ts";
import { inputTokens } from "./usage.ts";

export interface EstimateTerms {
  lineup: Lineup;
  cap: Cap;
  /** What the work has already been charged against its cap. */
  spentUsd?: number;
  /** The CLIs that run on a subscription login. */
  subscriptions?: readonly string[];
  /** Finished steps from the ledger, which replace the assumed loads. */
  history?: readonly PastStep[];
}

/** Plain JSON, so work may keep it in its state. Dollars are null where a model has no price. */
export type Estimate = ReturnType<typeof estimateWork>;

type CastStep = OutlinedStep & { model: Model; size: Size };

/** Projects what work will cost, on the route and the models that a run would use. */
export function estimateWork(outline: Outline, terms: EstimateTerms) {
  const { lineup, cap, spentUsd = 0, subscriptions = [] } = terms;
  const cast = (size: Size) =>
    stepsOf(outline, lineup.stance, size).map((step): CastStep => {
      const model = chooseModel(lineup, step.casting);
      if (!model) throw new UsageError(`No model is set for ${step.step}. Name one with --model.`);
      return { ...step, model, size };
    });
  const capped = ({ model }: { model: Model }) => capCounts(cap, subscriptions.includes(model.backend));
  const sizes = {
    small: band(cast("small"), terms),
    medium: band(cast("medium"), terms),
    large: band(cast("large"), terms),
  };
  const low = lowEstimate(cast("small").filter(capped), lineup.config);
  const left = Math.max(cap.usd - spentUsd, 0);
  const applies = cast("large").some(capped) && sizes.large.cold_usd !== null;
  return {
    kind: outline.kind,
    stance: lineup.stance,
    low_usd: low,
    sizes,
    cap: {
      scope: cap.scope,
      usd: cap.usd,
      left_usd: left,
      /** False where tokens and time bound the work instead. */
      applies,
      halts: low > left + 1e-9,
      /** The sizes whose cold cost is within it. */
      fits: SIZES.filter((size) => !applies || (sizes[size].cold_usd ?? 0) <= left),
    },
    prices_date: PRICE_LIST.date,
  };
}

function band(cast: readonly CastStep[], terms: EstimateTerms) {
  const written = new Set<string>();
  // A sprint's todos repeat the same few steps.
  const projected = new Map<string, ReturnType<typeof projectStep>>();
  const runs = cast.map((step) => {
    const entry = `${step.siblings} ${step.model.id} ${step.model.effort}`;
    const follows = step.siblings !== undefined && written.has(entry);
    written.add(entry);
    const at = (start: CacheState) => {
      const cache = !terms.lineup.config.prompt_cache ? "off" : follows ? "sibling" : start;
      const key = JSON.stringify([step.step, step.model, step.load, cache]);
      return projected.getOrInsertComputed(key, () => projectStep(step, terms, cache));
    };
    return { ...step, cold: at("cold"), warm: at("warm") };
  });
  const totals = (some: typeof runs) => {
    const calls = some.flatMap((run) => run.cold.calls);
    return {
      calls: calls.length,
      input_tokens: Math.round(sum(calls.map(inputTokens))),
      output_tokens: Math.round(sum(calls.map((call) => call.output))),
      cold_usd: known(some.map((run) => run.cold.usd)),
      warm_usd: known(some.map((run) => run.warm.usd)),
    };
  };
  const keyOf = ({ step, model }: CastStep) => `${step} ${model.id} ${model.class}`;
  const steps = [...new Map(runs.map((run) => [keyOf(run), run]))].map(([key, { step, model, tools, cold }]) => {
    const alike = runs.filter((run) => keyOf(run) === key);
    const { id, class: modelClass, effort } = model;
    return {
      step,
      runs: alike.length,
      class: modelClass,
      model: id,
      effort,
      tools,
      calibrated: cold.calibrated,
      ...totals(alike),
    };
  });
  const line = (kind: keyof Bill) => sum(runs.map((run) => run.cold.bill?.[kind] ?? 0));
  const usd_by_token = {
    input: line("input"),
    cache_read: line("cacheRead"),
    cache_write: line("cacheWrite"),
    output: line("output"),
  };
  return { steps, ...totals(runs), usd_by_token };
}

function projectStep({ step, model, casting, size, load: usual }: CastStep, terms: EstimateTerms, cache: CacheState) {
  const { config } = terms.lineup;
  const load = loadOn(model, usual);
  const past = typicalRun(terms.history ?? [], step, model, size);
  // A review's input is this diff, whatever size earlier ones were.
  const sized = casting.seat === "lens";
  const calls = !past
    ? projectCalls(load, cache)
    : sized
      ? projectCalls({ ...load, calls: past.calls, output: past.output / past.calls }, cache)
      : replayCalls(past, load, cache);
  const tariff = tariffOf(model, config);
  const bill = tariff && billOf(calls, tariff);
  const usd = bill ? sum(Object.values(bill)) : (invocationPrice(model, config) ?? null);
  return { calls, bill, usd, calibrated: past !== undefined };
}

function known(amounts: readonly (number | null)[]): number | null {
  return amounts.includes(null) ? null : sum(amounts.map(Number));
}
