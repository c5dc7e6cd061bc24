import type { GateResult } from "./evidence.ts";
import { expectResult } from "./job.ts";
import { newLane } from "./lane.ts";
import { applyToSolo, type Solo, soloJobs, soloStanding } from "./solo.ts";
import type { Machine, Target, Terms } from "./work.ts";

/** One run of a command that the owner named in `actions`. It calls no model. */
export interface Action extends Solo {
  kind: "action";
  name: string;
  argv: string[];
  result?: GateResult;
}

export function newAction(start: Terms & { id: string; target: Target; name: string; argv: string[] }): Action {
  return { ...start, kind: "action", title: `Execute ${start.name}`, lane: newLane(), detected: [], byProducts: [] };
}

export function describeExit({ status, exitCode }: GateResult): string {
  return status === "timed_out"
    ? "Timed out."
    : status === "killed"
      ? "Killed by a signal."
      : `Exited with status ${exitCode}.`;
}

const jobsOf = (action: Action) =>
  soloJobs(action, action.result ? undefined : { type: "action", base: action.target.base, argv: action.argv });

export const actionMachine: Machine<Action> = {
  cap: "request",

  apply(action, event) {
    const jobs = jobsOf(action);
    // An action may not be safe to repeat, so only the owner's resume runs it again, as a new job.
    if (event.type === "resume" && jobs.length === 0) {
      action.lane.turn++;
      delete action.result;
    }
    const result = applyToSolo(action, event, jobs);
    if (result) action.result = expectResult(result, "action").result;
  },

  jobs: jobsOf,
  isWaiting: () => false,
  standing(action) {
    const { result } = action;
    const failed = result && result.status !== "passed" && action.halted !== "cancelled";
    return failed
      ? { status: "failed", reason: describeExit(result) }
      : soloStanding(action, result?.status === "passed" ? describeExit(result) : undefined);
  },
};
