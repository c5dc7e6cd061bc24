import type { Effort } from "../workflow/vocabulary.ts";
import { atSize, REASONING, type Size } from "./estimate-loads.ts";
import type { Model } from "./model.ts";
import type { CacheState, Load } from "./projection.ts";
import { costOf, inputTokens, NO_USAGE, type Usage } from "./usage.ts";

/** One finished step in the ledger, with the usage of all its calls. */
export interface PastStep extends Usage {
  step: string;
  backend: string;
  effort: Effort;
  calls: number;
  /** What its first call read from the cache. */
  firstRead: number;
}

/** Fewer runs than this say more about those tasks than about the workspace. */
const MIN_PAST_STEPS = 3;

/** The proportions that providers' prices have, to rank runs whatever they were billed. */
const WEIGHTS = { input: 1, cacheRead: 0.1, cacheWrite: 1.25, output: 5 };

/** The run at the 10th, 50th or 90th percentile, with its reasoning adjusted to this model's effort. */
export function typicalRun(history: readonly PastStep[], step: string, model: Model, size: Size): PastStep | undefined {
  const runs = history
    .filter((run) => run.step === step && run.backend === model.backend)
    .sort((a, b) => costOf(a, WEIGHTS) - costOf(b, WEIGHTS));
  const run = runs[Math.round((runs.length - 1) * atSize([0.1, 0.5, 0.9], size))];
  if (!run || runs.length < MIN_PAST_STEPS) return undefined;
  const more = (REASONING[model.effort] - REASONING[run.effort]) * run.calls;
  return { ...run, output: run.output + Math.max(more, -run.reasoning) };
}

/** A past run as equal calls, had it started with its prefix in or out of the cache. */
export function replayCalls(run: PastStep, load: Load, cache: CacheState): Usage[] {
  const wanted = Math.min(cache === "cold" ? 0 : load.prefix, run.firstRead + run.cacheWrite + run.input);
  const gained = cache === "sibling" ? 0 : wanted - Math.min(run.firstRead, load.prefix);
  const fromWrites = Math.min(gained, run.cacheWrite);
  const total =
    cache === "off"
      ? { input: inputTokens(run), cacheRead: 0, cacheWrite: 0 }
      : {
          input: run.input - (gained - fromWrites),
          cacheRead: run.cacheRead + gained,
          cacheWrite: run.cacheWrite - fromWrites,
        };
  const { calls } = run;
  return Array.from({ length: calls }, () => ({
    ...NO_USAGE,
    input: total.input / calls,
    cacheRead: total.cacheRead / calls,
    cacheWrite: total.cacheWrite / calls,
    output: run.output / calls,
  }));
}
