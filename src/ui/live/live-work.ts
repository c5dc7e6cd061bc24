import type { Config } from "../../config/schema.ts";
import { capOf } from "../../coordinator/lineup.ts";
import type { Spend } from "../../cost/spend.ts";
import type { Store } from "../../store/database.ts";
import { type JobRow, jobsOfWork } from "../../store/jobs.ts";
import { spendSumsOf } from "../../store/spend-groups.ts";
import { loadWork, type WorkRow } from "../../store/work.ts";
import type { Work } from "../../workflow/machines.ts";
import { oneLine } from "../text.ts";
import { type Details, detailsOf } from "../work-details.ts";
import { whoRuns } from "./feed.ts";
import { stationsOf } from "./stations.ts";
import { usageOf } from "./usage.ts";

export type StoredPart = ReturnType<typeof readLiveWork>;

/** The part of a live view that the store has. */
export function readLiveWork(store: Store, row: WorkRow, config: Config) {
  const work = loadWork(store, row.id);
  const jobs = jobsOfWork(store, row.id);
  const { spend, tokens } = usageOf([spendSumsOf(store, row.id)]);
  const details = detailsOf(work);
  const todos = details.todos.map(({ number, title, stage, blocked }) => ({
    ...{ number, stage, title: oneLine(title, 200), blocked: blocked !== null },
  }));
  const open = todos.filter(({ stage }) => stage !== "done").map(({ number }) => number);
  const current = jobs.filter(({ todo }) => todo === null || open.length === 0 || open.includes(todo));
  return {
    id: row.id,
    kind: row.kind,
    title: oneLine(row.title, 200),
    started_at: row.created_at,
    stations: stationsOf(row.kind, current),
    todos,
    progress: progressOf(work, details),
    running: jobs.filter(({ status }) => status === "running"),
    resting: restingRoles(jobs),
    spend,
    cap_usd: capShown(work, config, spend),
    tokens,
  };
}

function progressOf(work: Work, { squad, todos }: Details): { done: number; total: number; unit: string } | null {
  if (work.kind === "review" && work.panel.calls.length > 0) {
    const { calls } = work.panel;
    return { done: calls.filter(({ stage }) => stage === "done").length, total: calls.length, unit: "lenses" };
  }
  if (squad) return { done: squad.round, total: squad.rounds, unit: "round" };
  const done = todos.filter(({ stage }) => stage === "done").length;
  return todos.length > 0 ? { done, total: todos.length, unit: "todos" } : null;
}

/** Null when no dollar cap bounds any call that was made. */
export function capShown(work: Work, config: Config, spend: Spend): number | null {
  const cap = capOf(work, config);
  const uncapped = Math.max(spend.unpriced, cap.explicit ? 0 : spend.subscription);
  return spend.calls > 0 && uncapped === spend.calls ? null : cap.usd;
}

function restingRoles(jobs: readonly JobRow[]): string[] {
  const steps = jobs.filter(({ role }) => role !== null);
  const busy = new Set(steps.filter(({ status }) => status === "running").map(whoRuns));
  return [...new Set(steps.map(whoRuns))].filter((role) => !busy.has(role));
}
