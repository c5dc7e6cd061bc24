import type { GateRun } from "./evidence.ts";
import { expectResult, type Job, type JobResult, type JobSpec, type Place } from "./job.ts";
import { type Lane, unblock } from "./lane.ts";
import { CANCELLED, INTERRUPTED, type Located, type Standing, stoppedBy, type WorkEvent } from "./work.ts";

/** Work that runs one job at a time: a goal, a discovery or an action. */
export interface Solo extends Located {
  lane: Lane;
}

/** Solo work whose roles read the repository as its gates have just found it. */
export interface Survey extends Solo {
  baseline?: GateRun;
}

export function soloJobs(work: Solo, spec: JobSpec | undefined): Job[] {
  return spec && !work.halted && !work.lane.blocked
    ? [{ id: `${work.id}/main/${work.lane.turn}`, lane: "main", spec }]
    : [];
}

/** Applies what every solo work does alike, and returns a job's result for the caller to act on. */
export function applyToSolo(work: Solo, event: WorkEvent, jobs: readonly Job[]): JobResult | undefined {
  if (work.halted === "cancelled") return undefined;
  switch (event.type) {
    case "job_done":
    case "job_failed":
      if (!jobs.some(({ id }) => id === event.job)) return undefined;
      if (event.type === "job_done") {
        work.lane.turn++;
        return event.result;
      }
      work.lane.blocked = event.failure;
      return undefined;
    case "resume":
      delete work.halted;
      Object.assign(work, event.terms);
      unblock(work.lane, event.answer);
      return undefined;
    case "interrupt":
    case "cancel":
      work.halted = event.type === "cancel" ? "cancelled" : "interrupted";
      return undefined;
    case "wake":
      return undefined;
  }
}

/** `done` is the reason that the work is complete, if it is. */
export function soloStanding(work: Solo, done: string | undefined): Standing {
  if (done !== undefined) return { status: "completed", reason: done };
  if (work.halted) return work.halted === "cancelled" ? CANCELLED : INTERRUPTED;
  return work.lane.blocked ? stoppedBy(work.lane.blocked) : { status: "running", reason: "" };
}

export function surveyJob(work: Survey, step: (place: Place, red: GateRun | undefined) => JobSpec): JobSpec {
  const { base, earlier } = work.target;
  if (!work.baseline) return { type: "baseline", slot: 1, base, earlier };
  return step({ slot: 1, base, tree: work.baseline.tree }, work.baseline.passed ? undefined : work.baseline);
}

export function takeBaseline(work: Survey, result: JobResult): void {
  const { run, base, detected, byProducts } = expectResult(result, "baseline");
  Object.assign(work, { baseline: run, detected, byProducts, target: { ...work.target, base } });
}
