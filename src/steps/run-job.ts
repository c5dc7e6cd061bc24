import { messageOf, TightshipError } from "../errors.ts";
import { type Failure, JobError } from "../workflow/failure.ts";
import type { JobResult } from "../workflow/job.ts";
import { runAction } from "./action-job.ts";
import { runBaseline, runTodoGates } from "./gate-jobs.ts";
import { runCommit, runDelivery, runMerge } from "./landing-jobs.ts";
import type { RunJob } from "./order.ts";
import { researchOutside } from "./outside-research.ts";
import { runParser } from "./parser-step.ts";
import { runRoleStep } from "./role-step.ts";
import { type Desk, openDesk, openSite } from "./site.ts";
import { runTurn } from "./squad-turn.ts";

/** Runs one attempt at one job. Any job may be run again after a crash, and then gives the same result. */
export const runJob: RunJob = async (order, host) => {
  const job = order.job.id;
  let desk: Desk | undefined;
  let tree: string | undefined;
  try {
    desk = openDesk(order, host);
    const result = await perform(desk, (kept) => {
      tree = kept;
    });
    return { type: "job_done", job, result };
  } catch (error) {
    return failureOf(error, { job, signal: host.signal, tree });
  } finally {
    await desk?.shell.close();
  }
};

/** The event for a job that threw. Throws the signal's reason if the job was stopped, and did not time out. */
export function failureOf(thrown: unknown, { job, signal, tree }: { job: string; signal: AbortSignal; tree?: string }) {
  const error: unknown = signal.aborted ? signal.reason : thrown;
  if (!(error instanceof JobError)) signal.throwIfAborted();
  const retryAfterMs = error instanceof JobError ? error.retryAfterMs : undefined;
  return { type: "job_failed", job, failure: failureFrom(error), tree, retryAfterMs } as const;
}

export function failureFrom(error: unknown): Failure {
  if (error instanceof JobError) return error.failure;
  const cause = error instanceof TightshipError && error.exitCode === 2 ? "setup" : "internal";
  return { cause, message: messageOf(error) };
}

async function perform(desk: Desk, keep: (tree: string) => void): Promise<JobResult> {
  const { spec } = desk.order.job;
  if (spec.type === "panel" || spec.type === "lens" || spec.type === "arbiter") {
    return (await import("./review-jobs.ts")).runPanelJob(desk, spec);
  }
  if (spec.type === "step" && spec.step === "parser") return runParser(desk, spec);
  const site = await openSite(desk);
  switch (spec.type) {
    case "baseline":
      return runBaseline(site, spec);
    case "step":
      if (spec.brief.turn) return runTurn(site, spec, spec.brief.turn, keep);
      return spec.brief.purpose === "outside_research" ? researchOutside(site, spec) : runRoleStep(site, spec, keep);
    case "action":
      return runAction(site, spec);
    case "gates":
      return runTodoGates(site, spec);
    case "merge":
      return runMerge(site, spec);
    case "commit":
      return runCommit(site, spec);
    case "deliver":
      return runDelivery(site, spec);
  }
}
