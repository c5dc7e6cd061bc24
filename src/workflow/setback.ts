import type { GateRun } from "./evidence.ts";
import type { Setback } from "./job.ts";
import type { Policy } from "./policy.ts";
import type { Reopen } from "./results.ts";
import type { Todo, TodoStage } from "./todo.ts";

/** The two ways back in a todo's pipeline. Each counts against its limit, so every loop ends. */

export function revise(todo: Todo, setback: Setback, policy: Policy): void {
  todo.setback = setback;
  todo.stage = "build";
  todo.failedAttempts++;
  if (todo.revisions < policy.limits.revisions) todo.revisions++;
  else {
    const message = `Not accepted after ${todo.revisions} revisions. ${describeSetback(todo, setback)}`;
    todo.blocked = { cause: "revision_limit", message };
  }
}

const REOPENED_STAGE: Record<Reopen, TodoStage> = {
  scope: "rescope",
  ux: "design",
  architecture: "guidance",
  implementation: "build",
  verification: "gates",
};

export function reopen(todo: Todo, report: { reopen: Reopen; summary: string }, policy: Policy): void {
  todo.setback = { cause: "reopened" };
  todo.stage = REOPENED_STAGE[report.reopen];
  if (todo.reopens < policy.limits.reopens) todo.reopens++;
  else {
    const message = `Reopened again (${report.reopen}) after ${todo.reopens} reopens: ${report.summary}`;
    todo.blocked = { cause: "reopen_limit", message };
  }
}

export function describeRun(run: GateRun): string {
  if (run.results.length === 0) return "No gate is set, so no tests ran.";
  const verbs = {
    passed: "passed",
    failed: "failed",
    missing: "was not found",
    timed_out: "timed out",
    killed: "was killed",
  };
  return run.results
    .map((result) => {
      const note = result.flaky
        ? " on a second run (flaky)"
        : result.advisory && result.status !== "passed"
          ? " (advisory)"
          : "";
      return `${run.setupFailed ? "Set-up " : ""}\`${result.command}\` ${verbs[result.status]}${note}.`;
    })
    .join(" ");
}

function describeSetback(todo: Todo, setback: Setback): string {
  switch (setback.cause) {
    case "red_gate":
      return describeRun(setback.run);
    case "red_merge":
      return `Merged with the other todos: ${describeRun(setback.run)}`;
    case "guard":
      return `The test guard refused ${setback.changes.map((change) => `${change.path} (${change.reason})`).join(", ")}.`;
    case "conflict":
      return `It conflicts with other todos in ${setback.paths.join(", ")}.`;
    case "no_change":
      return "The developer changed nothing.";
    default: {
      const unmet = todo.evidence.filter((entry) => entry.result !== "pass");
      const serious = todo.findings.find((finding) => finding.severity === "high");
      if (setback.cause === "qa" && unmet.length > 0) {
        return `QA did not pass criterion ${unmet.map((entry) => entry.criterion).join(", ")}.`;
      }
      return serious ? `Open finding: ${serious.message}` : (todo.history.at(-1)?.summary ?? "");
    }
  }
}
