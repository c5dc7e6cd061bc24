import type { Env } from "../config/env.ts";
import { cleanUp } from "../steps/clean-up.ts";
import { endJob, findJob } from "../store/jobs.ts";
import { pruneJournals } from "../store/journal.ts";
import { spendOf } from "../store/ledger.ts";
import { pausedRoles } from "../store/memos.ts";
import { loadWork, saveWork } from "../store/work.ts";
import { describeResult } from "../workflow/describe-result.ts";
import type { Job } from "../workflow/job.ts";
import { type Event, jobsOf, reduce, standingOf, type Work, wakeTimeOf } from "../workflow/machines.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import { isFinal, type JobEvent } from "../workflow/work.ts";
import type { Change, Runtime } from "./runtime.ts";
import { supervise } from "./supervise.ts";

/** Keeps the jobs that are running equal to the jobs that each piece of work asks for. */
export interface Scheduler {
  /** Stores new work and starts it. `env` is the environment of whoever asked, and is never stored. */
  start(work: Work, env?: Env): void;
  /** Several events are applied together, and nothing runs between them. */
  apply(id: string, events: Event | Event[], env?: Env): void;
  /** Runs stored work as it stands, as after a crash. */
  adopt(id: string): void;
  /** The work that has anything running in this process. */
  active(): string[];
  /** Whether any job or clean-up is under way. Active work that only waits has none. */
  busy(): boolean;
  envOf(id: string): Env | undefined;
  /** Resolves once nothing of the work is running. */
  settled(id: string): Promise<void>;
  /** Ends every job and leaves the work as it stands, for the next writer to adopt. */
  stop(): Promise<void>;
  /** Tells a job that is ended by `stop` from one that its work no longer wants. */
  stopping(): boolean;
}

interface Active {
  work: Work;
  env?: Env;
  jobs: Map<string, AbortController>;
  /** The running jobs that a model has begun to answer. */
  answered: Set<string>;
  cleaning: boolean;
  clean: boolean;
  cancelWake?(): void;
  /** The paused roles that it was last said to wait for. */
  held?: string;
}

export function createScheduler(runtime: Runtime): Scheduler {
  const { store, clock } = runtime;
  const active = new Map<string, Active>();
  const pending = new Set<Promise<void>>();
  let stopping = false;

  function track(task: Promise<void>): void {
    const tracked: Promise<void> = task.catch(runtime.onFault).finally(() => pending.delete(tracked));
    pending.add(tracked);
  }

  function activate(work: Work, env?: Env): Active {
    const entry: Active = active.get(work.id) ?? {
      work,
      jobs: new Map(),
      answered: new Set(),
      cleaning: false,
      clean: false,
    };
    active.set(work.id, Object.assign(entry, { work, env: env ?? entry.env }));
    return entry;
  }

  function save(before: Work | undefined, work: Work, event: Change["event"]): Work {
    const change = { before, work, event, standing: standingOf(work), at: clock.now() };
    store.transaction(() => {
      saveWork(store, work, change.standing, before ? event : { ...event, ...{ work } }, change.at);
      for (const listener of runtime.onSave) listener(change);
    });
    return work;
  }

  runtime.subscribe((update) => {
    const entry = active.get(update.work);
    if (update.type !== "activity" || update.activity.type !== "responding" || !entry?.jobs.has(update.job)) return;
    if (entry.answered.has(update.job)) return;
    entry.answered.add(update.job);
    if (jobsOf(entry.work).some(({ after }) => after === update.job)) sync(entry);
  });

  function sync(entry: Active): void {
    const { id } = entry.work;
    const paused = pausedRoles(store);
    const wanted = stopping
      ? []
      : jobsOf(entry.work).filter(({ spec }) => !(spec.type === "step" && paused.includes(STEP_ROLES[spec.step])));
    for (const [job, controller] of entry.jobs) if (!wanted.some((other) => other.id === job)) controller.abort();
    const held = stopping || wanted.length === jobsOf(entry.work).length ? "" : paused.join(", ");
    if (held && held !== entry.held) {
      const text = `Waiting for a paused role (${held}). Let it work with: tightship start --agent ROLE`;
      runtime.publish({ type: "notice", kind: "config", work: id, text });
    }
    entry.held = held;
    entry.cancelWake?.();
    // A job that is still ending, or a clean-up, may be using the worktree that the next job needs.
    if (entry.cleaning || entry.jobs.values().some(({ signal }) => signal.aborted)) return;
    const mayStart = ({ id, after }: Job) => !entry.jobs.has(id) && (after === undefined || entry.answered.has(after));
    for (const job of wanted.filter(mayStart)) track(run(entry, job));
    if (entry.jobs.size > 0 || (!stopping && standingOf(entry.work).status === "running")) {
      const time = wakeTimeOf(entry.work);
      if (time !== undefined)
        entry.cancelWake = clock.at(time, () => track(Promise.resolve().then(() => apply(id, { type: "wake" }))));
    } else if (!entry.clean) track(tidy(entry));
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
      if (event) save(entry.work, next, event);
    });
    entry.work = next;
    entry.jobs.delete(job.id);
    entry.answered.delete(job.id);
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

  function changed(work: Work, env?: Env): void {
    const entry = activate(work, env);
    entry.clean = false;
    runtime.publish({ type: "changed", work: work.id });
    sync(entry);
  }

  const current = (id: string) => active.get(id)?.work ?? loadWork(store, id);

  function apply(id: string, events: Event | Event[], env?: Env): void {
    const next = store.transaction(() =>
      [events].flat().reduce((work, event) => save(work, reduce(work, event), event), current(id)),
    );
    changed(next, env);
  }

  return {
    start: (work, env) => changed(save(undefined, work, { type: "created" }), env),
    apply,
    adopt: (id) => sync(activate(current(id))),
    active: () => [...active.keys()],
    busy: () => pending.size > 0,
    stopping: () => stopping,
    envOf: (id) => active.get(id)?.env,
    settled: (id) =>
      new Promise((resolve) => {
        if (!active.has(id)) return resolve();
        const unsubscribe = runtime.subscribe((update) => {
          if (update.type !== "settled" || update.work !== id) return;
          unsubscribe();
          resolve();
        });
      }),
    async stop() {
      stopping = true;
      for (const entry of [...active.values()]) sync(entry);
      while (pending.size > 0) await Promise.all(pending);
    },
  };
}

function ending(event: JobEvent | undefined) {
  if (!event) return { status: "stopped", outcome: "stopped", summary: "" } as const;
  if (event.type === "job_done") return { status: "done", ...describeResult(event.result) } as const;
  return { status: "failed", outcome: event.failure.cause, summary: event.failure.message } as const;
}
