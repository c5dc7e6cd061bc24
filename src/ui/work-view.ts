import { knownCost, type Spend } from "../cost/spend.ts";
import type { Store } from "../store/database.ts";
import { type JobRow, jobsOfWork } from "../store/jobs.ts";
import { spendOf } from "../store/ledger.ts";
import { pullRequestOf } from "../store/pull-requests.ts";
import { loadWork, type WorkRow } from "../store/work.ts";
import { detailsOf } from "./work-details.ts";
import { summarizeWork } from "./work-summary.ts";

/** What every display shows of one piece of work. `--json` prints these as they are. */

export type WorkView = ReturnType<typeof viewWork>;
export type JobView = ReturnType<typeof viewJob>;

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
    pull_request: pullRequestOf(store, row.id) ?? null,
    ...detailsOf(work),
    /** The jobs that called a model. */
    steps: timeline.filter((job) => job.role !== null),
    timeline,
  };
}
