import type { Config } from "../config/schema.ts";
import { builtInLenses } from "../review/lenses.ts";
import type { Store } from "../store/database.ts";
import { spendOf } from "../store/ledger.ts";
import type { Job, JobResult } from "../workflow/job.ts";
import type { Work } from "../workflow/machines.ts";
import { estimateFor } from "./estimate.ts";
import { panelOutline } from "./panel-outline.ts";

/** A sprint's plan comes with its estimate, fixed there and then, so that the report can hold the real cost against it. */
export function withEstimate(store: Store, work: Work, job: Job, result: JobResult, config: Config): JobResult {
  if (work.kind !== "sprint" || job.lane !== "plan" || result.type !== "plan") return result;
  const todos = result.report.todos.slice(0, work.maxTodos - work.board.todos.length);
  const { stance } = work.policy;
  const lenses = panelOutline(builtInLenses(stance), stance, config);
  const { small, medium, large } = estimateFor(store, work, config, { kind: "sprint", todos, lenses }).sizes;
  if (small.warm_usd === null || medium.cold_usd === null || large.cold_usd === null) return result;
  const spent = spendOf(store, { work: work.id }).usd;
  const before = (work.board.todos.length > 0 && work.estimate) || { small: spent, medium: spent, large: spent };
  const estimate = {
    small: before.small + small.warm_usd,
    medium: before.medium + medium.cold_usd,
    large: before.large + large.cold_usd,
  };
  return { ...result, estimate };
}
