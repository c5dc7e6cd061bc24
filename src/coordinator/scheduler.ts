import type { Env } from "../config/env.ts";
import { cleanUp } from "../steps/clean-up.ts";
import { endJob, findJob } from "../store/jobs.ts";
import { pruneJournals } from "../store/journal.ts";
import { spendOf } from "../store/ledger.ts";
import { loadWork, saveWork } from "../store/work.ts";
import { describeResult } from "../workflow/describe-result.ts";
import type { Job } from "../workflow/job.ts";
import { jobsOf, reduce, standingOf, type Work } from "../workflow/machines.ts";
import { isFinal, type JobEvent, type WorkEvent } from "../workflow/work.ts";
import type { Runtime } from "./runtime.ts";
import { supervise } from "./supervise.ts";

/** Keeps the jobs that are running equal to the jobs that each piece of work asks for. */
export interface Scheduler {
  /** Stores new work and starts it. `env` is the environment of whoever asked, and is never stored. */
  start(work: Work, env?: Env): void;
  apply(id: string, event: WorkEvent, env?: Env): void;
  /** Runs stored work as it stands, as after a crash. */
  adopt(id: string): void;
  /** The work that has anything running in this process. */
  active(): string[];
  /** Ends every job and leaves the work as it stands, for the next writer to adopt. */
  stop(): Promise<void>;
}

interface Active {
  work: Work;
  env?: Env;
  jobs: Map<string, AbortController>;
  cleaning: boolean;
  clean: boolean;
}

/** `onFault` is told of an error that leaves the store unusable, such as a full disk. */
export function createScheduler(runtime: Runtime, onFault: (error: unknown) => void): Scheduler {
  const { store, clock } = runtime;
  const active = new Map<string, Active>();
  const pending = new Set<Promise<void>>();
  let stopping = false;

  function track(task: Promise<void>): void {
    const tracked: Promise<void> = task.catch(onFault).finally(() => pending.delete(tracked));
    pending.add(tracked);
  }

  function activate(work: Work, env?: Env): Active {
    const entry: Active = active.get(work.id) ?? { work, jobs: new Map(), cleaning: false, clean: false };
    active.set(work.id, Object.assign(entry, { work, env: env ?? entry.env }));
    return entry;
  }

  function save(work: Work, event: { type: string }): void {
    const standing = standingOf(work);
    saveWork(store, work, standing, event, clock.now());
  }

  function sync(entry: Active): void {
    const { id } = entry.work;
    const wanted = stopping ? [] : jobsOf(entry.work);
    for (const [job, controller] of entry.jobs) if (!wanted.some((other) => other.id === job)) controller.abort();
    // A job that is still ending, or a clean-up, may be using the worktree that the next job needs.
    if (entry.cleaning || [...entry.jobs.values()].some(({ signal }) => signal.aborted)) return;
    for (const job of wanted) if (!entry.jobs.has(job.id)) track(run(entry, job));
    if (entry.jobs.size > 0) return;
    if (!entry.clean) track(tidy(entry));
    else {
      active.delete(id);
      runtime.publish({ type: "settled", work: id });
    }
  }

  async function run(entry: Active, job: Job): Promise<void> {
    const controller = new AbortController();
    entry.jobs.set(job.id, controller);
    entry.clean = false;
    const since = performance.now();
    let waited = 0;
    const onWait = (ms: number) => {
      waited += ms;
    };
    const event = await supervise(
      runtime,
      { job, work: () => entry.work, signal: controller.signal, onWait },
      entry.env,
    );
    const next = event ? reduce(entry.work, event) : entry.work;
    store.transaction(() => {
      endJob(store, {
        id: job.id,
        ms: Math.round(performance.now() - since),
        waited_ms: Math.round(waited),
        ...ending(event),
      });
      if (event) save(next, event);
    });
    entry.work = next;
    entry.jobs.delete(job.id);
    const work = next.id;
    const row = findJob(store, job.id);
    if (row) runtime.publish({ type: "job_ended", work, job: row, spend: spendOf(store, { work, job: job.id }) });
    if (event) runtime.publish({ type: "changed", work });
    sync(entry);
  }

  async function tidy(entry: Active): Promise<void> {
    entry.cleaning = true;
    const work = entry.work.id;
    const final = isFinal(standingOf(entry.work).status);
    if (final) pruneJournals(store, work);
    const { env } = await runtime.settings(entry.env);
    // What a failed clean-up leaves is put right by the next job that uses the worktree.
    await cleanUp({ workspace: runtime.workspace, env, work, final }).catch(() => {});
    entry.cleaning = false;
    entry.clean = final === isFinal(standingOf(entry.work).status);
    sync(entry);
  }

  function change(work: Work, event: { type: string }, env?: Env): void {
    save(work, event);
    const entry = activate(work, env);
    runtime.publish({ type: "changed", work: work.id });
    sync(entry);
  }

  const current = (id: string) => active.get(id)?.work ?? loadWork(store, id);

  return {
    start: (work, env) => change(work, Object.assign({ type: "created" }, { work }), env),
    apply: (id, event, env) => change(reduce(current(id), event), event, env),
    adopt: (id) => sync(activate(current(id))),
    active: () => [...active.keys()],
    async stop() {
      stopping = true;
      for (const entry of active.values()) for (const controller of entry.jobs.values()) controller.abort();
      while (pending.size > 0) await Promise.all(pending);
    },
  };
}

function ending(event: JobEvent | undefined) {
  if (!event) return { status: "stopped", outcome: "stopped", summary: "" } as const;
  if (event.type === "job_done") return { status: "done", ...describeResult(event.result) } as const;
  return { status: "failed", outcome: event.failure.cause, summary: event.failure.message } as const;
}
