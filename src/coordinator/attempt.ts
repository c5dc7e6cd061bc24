import { envWithOptions, withOptions } from "../config/with-options.ts";
import type { JobHost, JobOrder, RunJob } from "../steps/order.ts";
import { ownerFiles } from "../steps/owner-files.ts";
import { findJob, holdsLease, type JobRow, leaseJob } from "../store/jobs.ts";
import { appendJournal, readJournal } from "../store/journal.ts";
import { abandonCalls, spendOf } from "../store/ledger.ts";
import { openShelf } from "../store/review-shelf.ts";
import { timerDelay } from "../timer-delay.ts";
import { JobError } from "../workflow/failure.ts";
import { type Job, jobName } from "../workflow/job.ts";
import type { Work } from "../workflow/machines.ts";
import { budgetFor } from "./budget.ts";
import { admitJob } from "./estimate.ts";
import { fallbacksOf, onFallback } from "./fallback.ts";
import { castJob, lineupOf } from "./lineup.ts";
import { castPanelJob } from "./review-casting.ts";
import type { Runtime } from "./runtime.ts";
import type { Settings } from "./settings.ts";
import { withEstimate } from "./sprint-estimate.ts";

/** A job that calls no model runs commands that each have their own timeout, so its own is only a backstop. */
const COMMANDS_PER_JOB = 20;

export interface Assignment {
  job: Job;
  work(): Work;
  signal: AbortSignal;
  onWait(ms: number): void;
  fallsBack?: boolean;
}

/** Runs a job once, under a new lease and a timeout. A failure names the `fallback` that has yet to be tried. */
export async function attempt(
  runtime: Runtime,
  assignment: Assignment,
  settings: Settings,
): Promise<Awaited<ReturnType<RunJob>> & { progressed: boolean; fallback?: string }> {
  const { store, workspace } = runtime;
  const { job } = assignment;
  const work = assignment.work();
  const config = withOptions(settings.config, work.options);
  admitJob(store, work, job, config);
  const usual = castJob(runtime, work, job, config) ?? castPanelJob(work, job, config);
  const fallback = usual && fallbacksOf(config)[usual.role];
  // A step that is resumed stays on the fallback that it was paid for on.
  const stays = findJob(store, job.id)?.model === fallback && measuredCalls(store, work.id, job.id) > 0;
  const agent = usual && fallback && (assignment.fallsBack || stays) ? onFallback(usual, fallback) : usual;
  const todo = Number(job.lane) || null;
  const name = jobName(job.spec);
  const row = { id: job.id, work: work.id, todo, name, role: agent?.role ?? null, model: agent?.model.id ?? null };
  const lease = leaseJob(store, row, runtime.clock.now());
  runtime.publish({ type: "job_started", work: work.id, job: findJob(store, job.id) as JobRow });

  const seconds = agent ? config.limits.step_seconds : Math.max(config.limits.gate_seconds, 60) * COMMANDS_PER_JOB;
  const stop = new AbortController();
  const timeout = new JobError(
    "timeout",
    `${name} did not finish within ${seconds} s. Allow it longer with --step-timeout.`,
  );
  const startTimer = () => setTimeout(() => stop.abort(timeout), timerDelay(seconds * 1000));
  let timer = startTimer();
  const forward = () => stop.abort(assignment.signal.reason);
  assignment.signal.addEventListener("abort", forward);

  const key = { work: work.id, session: agent?.session ?? job.id };
  const assertLease = () => {
    if (!holdsLease(store, job.id, lease)) throw new JobError("internal", `A later attempt has taken over ${job.id}.`);
  };
  const append = (entries: readonly unknown[]) => appendJournal(store, key, entries);
  const host: JobHost = {
    workspace,
    config,
    env: envWithOptions(settings.env, work.options),
    files: { ...ownerFiles(workspace, work.id), ...openShelf(store, work.id) },
    signal: stop.signal,
    async queued(taken) {
      clearTimeout(timer);
      const since = performance.now();
      const value = await taken;
      assignment.onWait(performance.now() - since);
      timer = startTimer();
      return value;
    },
    report: (activity) => runtime.publish({ type: "activity", work: work.id, job: job.id, activity }),
    journal: {
      read: async () => readJournal(store, key),
      async append(...entries) {
        assertLease();
        append(entries);
      },
    },
    budget: budgetFor(runtime, {
      ...assignment,
      ...{ job: job.id, session: key.session, todo, step: name, role: agent?.role ?? "" },
      ...{ config, signal: stop.signal, assertLease, appendJournal: append },
    }),
  };
  const { id, target, detected, byProducts } = work;
  const { config: _, ...lineup } = lineupOf(work, config);
  const order: JobOrder = { job, work: { id, target, detected, byProducts, lineup }, agent };
  const before = measuredCalls(store, work.id, job.id);
  try {
    const event = await runtime.runJob(order, host);
    if (event.type === "job_failed") {
      return {
        ...event,
        progressed: measuredCalls(store, work.id, job.id) > before,
        fallback: agent?.model.id === fallback ? undefined : fallback,
      };
    }
    return { ...event, result: withEstimate(store, work, job, event.result, config), progressed: true };
  } finally {
    clearTimeout(timer);
    assignment.signal.removeEventListener("abort", forward);
    if (agent) abandonCalls(store, job.id);
  }
}

function measuredCalls(store: Runtime["store"], work: string, job: string): number {
  const { calls, unmeasured } = spendOf(store, { work, job });
  return calls - unmeasured;
}
