import type { FailureCause } from "./failure.ts";
import type { Outcome, RoleReport } from "./results.ts";
import type { StepName } from "./vocabulary.ts";

export type BlockCause =
  | FailureCause
  /** A role needs a decision from the owner. */
  | "question"
  | "revision_limit"
  | "reopen_limit"
  | "advisory_limit"
  | "sprint_limit"
  | "empty_plan"
  | "round_limit"
  /** A sprint's plan waits for the owner. */
  | "confirmation"
  /** A sprint ended without meeting every requirement. */
  | "gaps"
  | "interrupted";

export interface Block {
  cause: BlockCause;
  message: string;
}

/** One entry in a lane's history: a role's result, or what the runtime or the owner said. */
export interface Report {
  from: StepName | "gates" | "merge" | "owner";
  outcome?: Outcome;
  summary: string;
}

/** A line of jobs that run one after another, such as planning or one todo. */
export interface Lane {
  /** Counts the jobs that have ended, and so names the next one. A job that keeps its name keeps its journal. */
  turn: number;
  blocked?: Block;
  history: Report[];
}

export function newLane(): Lane {
  return { turn: 0, history: [] };
}

/** Records a role's result. True if the role asked the owner a question, which blocks the lane. */
export function hear(lane: Lane, from: StepName, report: RoleReport): boolean {
  lane.history.push({ from, outcome: report.outcome, summary: report.summary });
  if (report.outcome === "block") lane.blocked = { cause: "question", message: report.summary };
  return report.outcome === "block";
}

/** Lifts a block. An answer makes the next job a new one, so that it is briefed with the answer. */
export function unblock(lane: Lane, answer: string | undefined): void {
  if (!lane.blocked) return;
  if (answer !== undefined) {
    lane.history.push({ from: "owner", summary: answer });
    lane.turn++;
  }
  delete lane.blocked;
}

/** Whether every other job would meet this block too, so that starting more work only repeats it. */
export function stopsEverything(block: Block | undefined): boolean {
  return block !== undefined && ["cap", "auth", "quota", "outage"].includes(block.cause);
}
