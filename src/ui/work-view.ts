import { knownCost, type Spend } from "../cost/spend.ts";
import type { Store } from "../store/database.ts";
import { type JobRow, jobsOfWork } from "../store/jobs.ts";
import { spendOf } from "../store/ledger.ts";
import { loadWork, type WorkRow } from "../store/work.ts";
import { INTERRUPTED } from "../workflow/work.ts";
import { detailsOf } from "./work-details.ts";

/** What every display shows of one piece of work. `--json` prints these as they are. */

export type WorkSummary = ReturnType<typeof summarizeWork>;
export type WorkView = ReturnType<typeof viewWork>;
export type JobView = ReturnType<typeof viewJob>;

/** `active` is what the writer says it is running. Work that is stored as running, and is not there, was cut off. */
export function summarizeWork(store: Store, row: WorkRow, active: readonly string[]) {
  const dead = row.status === "running" && !active.includes(row.id);
  const { status, cause = null, reason } = dead ? INTERRUPTED : row;
  const spend = spendOf(store, { work: row.id });
  return {
    id: row.id,
    kind: row.kind,
    title: row.title,
    status,
    cause,
    reason,
    next: nextCommand(row.id, cause),
    cost_usd: knownCost(spend),
    spend,
    created_at: new Date(row.created_at).toISOString(),
    updated_at: new Date(row.updated_at).toISOString(),
  };
}

function nextCommand(id: string, cause: WorkRow["cause"]): string | null {
  switch (cause) {
    case null:
      return null;
    case "question":
      return `tightship reply ${id} "YOUR ANSWER"`;
    case "cap":
      return `tightship resume ${id} --cap USD`;
    case "confirmation":
      return "tightship sprint confirm";
    case "gaps":
      return "tightship backlog list";
    default:
      return `tightship resume ${id}`;
  }
}

export function viewJob(job: JobRow, spend: Spend) {
  const { name, role, todo, model, status, outcome, summary, ms } = job;
  return { step: name, role, todo, model, status, outcome, summary, ms, cost_usd: knownCost(spend), spend };
}

export function viewWork(store: Store, row: WorkRow, active: readonly string[]) {
  const work = loadWork(store, row.id);
  const timeline = jobsOfWork(store, row.id).map((job) => {
    const dead = job.status === "running" && !active.includes(row.id);
    return viewJob(dead ? { ...job, status: "stopped" } : job, spendOf(store, { work: row.id, job: job.id }));
  });
  return {
    ...summarizeWork(store, row, active),
    stance: work.policy.stance,
    ...detailsOf(work),
    /** The jobs that called a model. */
    steps: timeline.filter((job) => job.role !== null),
    timeline,
  };
}
