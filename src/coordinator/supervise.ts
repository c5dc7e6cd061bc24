import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../config/env.ts";
import { JobError } from "../workflow/failure.ts";
import { jobName } from "../workflow/job.ts";
import type { JobEvent } from "../workflow/work.ts";
import { type Assignment, attempt } from "./attempt.ts";
import { callsForFallback } from "./fallback.ts";
import { retryDelay } from "./retry.ts";
import type { Runtime } from "./runtime.ts";
import { settingsFor } from "./settings.ts";

/** The one retry layer. Resolves to how the job ended, or to undefined if it was stopped. */
export async function supervise(
  runtime: Runtime,
  assignment: Assignment,
  env: Env | undefined,
): Promise<JobEvent | undefined> {
  const { job, signal } = assignment;
  const work = assignment.work().id;
  const attempts = { outages: 0, timeouts: 0 };
  let fallsBack = false;
  try {
    for (;;) {
      const settings = await settingsFor(runtime, assignment.work(), env);
      signal.throwIfAborted();
      const { progressed, retryAfterMs, fallback, ...event } = await attempt(
        runtime,
        { ...assignment, fallsBack },
        settings,
      );
      if (event.type === "job_done") return event;
      signal.throwIfAborted();
      if (progressed) attempts.outages = 0;
      attempts[event.failure.cause === "timeout" ? "timeouts" : "outages"]++;
      const delay = retryDelay(event.failure, attempts, retryAfterMs, Math.random());
      if (fallback && callsForFallback(event.failure, attempts.outages, delay === undefined)) {
        const text = `${jobName(job.spec)} goes on with ${fallback}: ${event.failure.message}`;
        runtime.publish({ type: "notice", kind: "retry", work, text });
        fallsBack = true;
        attempts.outages = 0;
        continue;
      }
      if (delay === undefined) return event;
      const text = `${jobName(job.spec)} is tried again${delay > 0 ? ` in ${Math.ceil(delay / 1000)} s` : ""}: ${event.failure.message}`;
      runtime.publish({ type: "notice", kind: "retry", work, text });
      await sleep(delay, undefined, { signal });
      assignment.onWait(delay);
    }
  } catch (error) {
    if (signal.aborted) return undefined;
    if (error instanceof JobError) return { type: "job_failed", job: job.id, failure: error.failure };
    throw error;
  }
}
