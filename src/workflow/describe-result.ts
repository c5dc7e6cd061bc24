import { describeExit } from "./action.ts";
import type { JobResult } from "./job.ts";
import { describeRun } from "./setback.ts";

const RED_BASELINE_HINT =
  "If the tests need ignored files, variables or local services, list them in sandbox.copy, sandbox.env and sandbox.ports.";

/** A job's result in a word and a sentence, for the record and for displays. */
export function describeResult(result: JobResult): { outcome: string; summary: string } {
  switch (result.type) {
    case "baseline":
    case "gates": {
      const { run } = result;
      const hint = result.type === "baseline" && !run.passed ? ` ${RED_BASELINE_HINT}` : "";
      return { outcome: run.passed ? "green" : "red", summary: describeRun(run) + hint };
    }
    case "action":
      return { outcome: result.result.status === "passed" ? "done" : "red", summary: describeExit(result.result) };
    case "merge":
      return result.conflicts.length === 0
        ? { outcome: "done", summary: "Merged cleanly." }
        : { outcome: "conflict", summary: `Conflicts in ${result.conflicts.join(", ")}.` };
    case "panel": {
      const lenses = new Set([...result.plan.calls.map(({ lens }) => lens), ...result.plan.checked]);
      return { outcome: "done", summary: `Lenses: ${[...lenses].join(", ")}.` };
    }
    case "commit":
      return { outcome: "done", summary: result.commit.slice(0, 10) };
    case "deliver":
      return { outcome: "done", summary: result.branch };
    default:
      return { outcome: result.report.outcome, summary: result.report.summary };
  }
}
