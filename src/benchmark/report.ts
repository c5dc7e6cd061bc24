import manifest from "../../package.json" with { type: "json" };
import { PRICE_LIST } from "../cost/prices.ts";
import type { Arm } from "./arms.ts";
import { FIGURES, type FigureName, sum } from "./figures.ts";
import type { Plan } from "./plan.ts";
import { doubtsAbout, isSolved, type Run } from "./verdict.ts";

export interface Spread {
  mean: number;
  min: number;
  max: number;
  /** The sample's standard deviation, which one repetition does not have. */
  deviation: number | null;
}

export type BenchmarkReport = ReturnType<typeof reportOf>;

/** Of these a repetition has its runs' largest, and of the others their sum. */
const PEAKS: FigureName[] = ["largest_prompt_tokens", "events_omitted"];

const SCRIPTED =
  "The model's answers were scripted, and the same for both arms. Nothing was spent. The figures measure what the " +
  "runtime sends and would be billed for, and say nothing about solve rate.";
const UNCONFINED = "The sandbox was off, so the agents could have read the hidden tests.";

function spreadOf(values: readonly number[]): Spread {
  const mean = sum(values) / values.length;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  const deviation = values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : null;
  return { mean, min: Math.min(...values), max: Math.max(...values), deviation };
}

export function reportOf(plan: Plan, runs: readonly Run[]) {
  const { live, repetitions, tasks, mechanisms } = plan;
  const doubts = doubtsAbout(runs, { runs: 2 * repetitions * tasks.length, mechanisms });
  const [a, b] = [armReport("a", plan.arms[0], plan, runs), armReport("b", plan.arms[1], plan, runs)];
  const [before, after] = [a.figures?.cost_usd, b.figures?.cost_usd];
  return {
    verdict: doubts.length === 0 ? ("comparable" as const) : ("inconclusive" as const),
    doubts,
    scripted: !live,
    notes: live ? (plan.sandbox ? [] : [UNCONFINED]) : [SCRIPTED],
    /** What B saves on A in one repetition. It is negative where B costs more. */
    saving:
      doubts.length === 0 && before?.mean && after
        ? {
            usd: before.mean - after.mean,
            share: 1 - after.mean / before.mean,
            ranges_overlap: repetitions > 1 ? before.min <= after.max && after.min <= before.max : null,
          }
        : null,
    method: {
      tightship: manifest.version,
      price_list: PRICE_LIST.date,
      tasks: tasks.map(({ name }) => name),
      repetitions,
      history_events: plan.history.length,
      sandbox: plan.sandbox,
      cap_usd: plan.cap ?? null,
      max_invocations: plan.maxInvocations,
      call_timeout_seconds: plan.callTimeoutSeconds,
      run_timeout_seconds: plan.runTimeoutSeconds,
    },
    arms: { a, b },
    runs,
  };
}

function armReport(key: Run["arm"], { name, config }: Arm, plan: Plan, all: readonly Run[]) {
  const runs = all.filter(({ arm }) => arm === key);
  const total = (of: (run: Run) => number) => sum(runs.map(of));
  const repetitions = [...Map.groupBy(runs, ({ repetition }) => repetition).values()];
  const spread = (figure: FigureName) => {
    if (runs.some(({ figures }) => figures[figure] === null)) return null;
    const groups = repetitions.map((group) => group.flatMap(({ figures }) => figures[figure] ?? []));
    return spreadOf(groups.map((values) => (PEAKS.includes(figure) ? Math.max(...values) : sum(values))));
  };
  const figures = () => Object.fromEntries((Object.keys(FIGURES) as FigureName[]).map((each) => [each, spread(each)]));
  const calls = total(({ accounts }) => accounts.agents.calls);
  const covered = (of: (run: Run) => number) => (calls > 0 ? total(of) / calls : null);
  const coverage = {
    usage: covered(({ accounts }) => accounts.agents.with_usage),
    price: covered(({ accounts }) => accounts.ledger.priced),
  };
  const solved = runs.filter(isSolved).length;
  const { stance, prompt_cache, compaction, prompt_context } = config;
  return {
    name,
    settings: { stance, prompt_cache, compaction, prompt_context, parallel: config.sprint.parallel },
    models: [...new Set(runs.flatMap(({ models }) => models))].sort(),
    runs: runs.length,
    completed: runs.filter(({ outcome }) => outcome.sprint === "completed").length,
    solve_rate: plan.live && runs.length > 0 ? solved / runs.length : null,
    usd_per_solved:
      plan.live && solved > 0 && coverage.price === 1 ? total(({ accounts }) => accounts.ledger.usd) / solved : null,
    coverage,
    figures: runs.length > 0 ? (figures() as Record<FigureName, Spread | null>) : null,
  };
}
