import type { Gate } from "./evidence.ts";
import type { Failure } from "./failure.ts";
import type { Job, JobResult } from "./job.ts";
import type { BlockCause } from "./lane.ts";
import type { Policy } from "./policy.ts";
import type { RunOptions } from "./run-options.ts";

/** How a piece of work is run. Each start and resume fixes it anew. */
export interface Terms {
  options: RunOptions;
  policy: Policy;
  /** The provider family whose models fill the classes that nothing else names. */
  family: string | undefined;
  /** The CLIs that run on a subscription login, where no money moves per call. */
  subscriptions: string[];
}

export interface EarlierBranch {
  branch: string;
  /** The owner's commit that it grew from. */
  from: string;
}

/** Where in the user's repository the work starts. */
export interface Target {
  repository: string;
  /** The folder that the owner ran the command in, relative to the repository. */
  subfolder: string;
  base: string;
  /** The branch that was checked out, if one was. */
  baseBranch: string | undefined;
  /** The branches of earlier sprints, newest first. The first that still exists is merged into the base. */
  earlier: EarlierBranch[];
}

/** What every kind of work has. */
export interface WorkBase extends Terms {
  id: string;
  title: string;
  halted?: "cancelled" | "interrupted";
  /** The text of a config file that stands in for every one that git tracks, as the base branch's does in a review. */
  baseConfig?: string;
}

/** Work on the user's repository. */
export interface Located extends WorkBase {
  target: Target;
  /** The gates found at the base commit, which later trees cannot take away. */
  detected: Gate[];
  /** What set-up and gates leave behind, which no snapshot holds. */
  byProducts: string[];
}

export type JobEvent =
  | { type: "job_done"; job: string; result: JobResult }
  /** `tree` is what a developer had written by then. */
  | { type: "job_failed"; job: string; failure: Failure; tree?: string };

export type WorkEvent =
  | JobEvent
  /** An `automatic` resume lifts only what time can mend, and never a limit. */
  | {
      type: "resume";
      terms: Terms;
      answer?: string;
      /** The todo that the answer is for, where it is not the one that asked first. */
      todo?: number;
      automatic?: boolean;
      /** Where work that stopped before it built anything starts afresh. */
      target?: Target;
    }
  /** The time that the work asked to be woken at has come. */
  | { type: "wake" }
  | { type: "interrupt" }
  | { type: "cancel" };

export type Status = "running" | "blocked" | "failed" | "completed" | "cancelled";

export interface Standing {
  status: Status;
  cause?: BlockCause;
  reason: string;
}

/**
 * The rules of one kind of work. Nothing here does anything: the coordinator compares `jobs` with what is running,
 * and starts or ends the difference. So a cancel, a resume and a restart after a crash need no code of their own.
 */
export interface Machine<State extends WorkBase, OwnEvent = never> {
  /** Which of the caps bounds it. */
  cap: "request" | "sprint" | "review";
  /** Changes `state` in place. Callers go through `reduce`, which hands it a copy. */
  apply(state: State, event: WorkEvent | OwnEvent): void;
  jobs(state: State): Job[];
  /** Work may be `running` with no job, while it waits for other work. */
  standing(state: State): Standing;
  wakeAt?(state: State): number | undefined;
  /** Whether a reply from the owner would reach a role. */
  isWaiting(state: State): boolean;
}

export function isFinal(status: Status): boolean {
  return status === "completed" || status === "cancelled";
}

/** These causes are faults of the run. The others wait for a decision, money or time. */
export function stoppedBy(block: { cause: BlockCause; message: string }): Standing {
  const failed = ["timeout", "rejected", "setup", "internal"].includes(block.cause);
  return { status: failed ? "failed" : "blocked", cause: block.cause, reason: block.message };
}

export const CANCELLED: Standing = { status: "cancelled", reason: "Cancelled by the owner." };
export const INTERRUPTED = stoppedBy({ cause: "interrupted", message: "Stopped before it was finished." });
