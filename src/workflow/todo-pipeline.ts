import { expectResult, type JobResult } from "./job.ts";
import { hear } from "./lane.ts";
import type { Policy } from "./policy.ts";
import { evidencePerCriterion } from "./result-checks.ts";
import type { Plan, PlannedTodo, Verdict } from "./results.ts";
import { riskOfDiff } from "./risk.ts";
import { describeRun, reopen, revise } from "./setback.ts";
import { type Todo, unplannedGuardedChanges } from "./todo.ts";

/**
 * guidance? -> build -> gates -> guard? -> review? -> qa -> approved
 * The only way to `approved` is through `gates` and `qa`, and only `build` and a merge change the tree.
 */

export function startTodo(todo: Todo, head: { commit: string; tree: string }, policy: Policy): void {
  todo.base = head.commit;
  todo.baseTree = head.tree;
  todo.tree = head.tree;
  todo.stage = policy.route.guidance.includes(todo.risk) ? "guidance" : "build";
}

export function afterTodoJob(todo: Todo, result: JobResult, policy: Policy): void {
  switch (todo.stage) {
    case "guidance":
    case "design": {
      const step = todo.stage === "guidance" ? "architect_guidance" : "designer_advisory";
      if (!hear(todo, step, expectResult(result, "advice").report)) todo.stage = "build";
      return;
    }
    case "rescope":
      afterRescope(todo, expectResult(result, "plan").report);
      return;
    case "build":
      afterBuild(todo, expectResult(result, "build"), policy);
      return;
    case "gates":
      afterGates(todo, expectResult(result, "gates"), policy);
      return;
    case "guard":
      afterGuard(todo, expectResult(result, "plan").report, policy);
      return;
    case "review":
      afterReview(todo, expectResult(result, "verdict").report, policy);
      return;
    case "qa":
      afterQa(todo, expectResult(result, "verdict").report, policy);
      return;
    default:
      throw new Error(`A todo at ${todo.stage} has no job of its own`);
  }
}

export function buildStep(todo: Todo) {
  return todo.history.some((report) => report.from === "developer_build") ? "developer_revision" : "developer_build";
}

function afterBuild(todo: Todo, { report, tree }: Extract<JobResult, { type: "build" }>, policy: Policy): void {
  todo.tree = tree;
  // A revision's summary describes the fix, not the change as a whole, so it never replaces an earlier message.
  todo.message = report.commit_message || todo.message || (report.outcome === "advance" ? report.summary : "");
  if (hear(todo, buildStep(todo), report)) return;
  if (report.outcome === "reopen") reopen(todo, report, policy);
  else if (report.outcome === "revise") revise(todo, { cause: "unfinished" }, policy);
  else if (tree === todo.baseTree) revise(todo, { cause: "no_change" }, policy);
  else todo.stage = "gates";
}

export function noteFlakes(todo: Pick<Todo, "flakes">, { run }: Extract<JobResult, { type: "gates" }>): void {
  const flaky = run.results.filter((result) => result.flaky).map((result) => result.command);
  todo.flakes = [...new Set([...todo.flakes, ...flaky])];
}

function afterGates(todo: Todo, result: Extract<JobResult, { type: "gates" }>, policy: Policy): void {
  const { run, changes, guarded, unresolved } = result;
  Object.assign(todo, { tree: run.tree, gates: run, changes, guarded, conflicts: unresolved });
  todo.risk = riskOfDiff(todo, changes);
  todo.history.push({ from: "gates", summary: describeRun(run) });
  noteFlakes(todo, result);
  if (changes.length === 0) revise(todo, { cause: "no_change" }, policy);
  else if (unresolved.length > 0) revise(todo, { cause: "conflict", paths: unresolved }, policy);
  else if (!run.passed) revise(todo, { cause: "red_gate", run }, policy);
  else applyGuard(todo, policy);
}

function applyGuard(todo: Todo, policy: Policy): void {
  const changes = unplannedGuardedChanges(todo);
  if (changes.length === 0) todo.stage = policy.route.review.includes(todo.risk) ? "review" : "qa";
  else if (changes.every((change) => todo.shownToPlanner.includes(change.path))) {
    revise(todo, { cause: "guard", changes }, policy);
  } else todo.stage = "guard";
}

function afterGuard(todo: Todo, plan: Plan, policy: Policy): void {
  const shown = unplannedGuardedChanges(todo).map((change) => change.path);
  // The planner's only say here is the file list, so its `block` is a refusal and not a question.
  todo.history.push({ from: "planner_finalize", outcome: plan.outcome, summary: plan.summary });
  const listed = plan.outcome === "advance" ? (counterpart(todo, plan)?.files ?? []) : [];
  todo.files.push(...new Set(shown.filter((path) => listed.includes(path))));
  todo.shownToPlanner.push(...shown);
  applyGuard(todo, policy);
}

function afterRescope(todo: Todo, plan: Plan): void {
  if (hear(todo, "planner_finalize", plan)) return;
  const replanned = counterpart(todo, plan);
  if (replanned) {
    const { title, acceptance_criteria, files, notes } = replanned;
    Object.assign(todo, { title, acceptance_criteria, files, notes, evidence: [] });
  }
  todo.stage = "build";
}

/** The planner is asked for this todo alone, but may send the whole plan again. */
function counterpart(todo: Todo, { todos }: Plan): PlannedTodo | undefined {
  return todos.find((planned) => planned.title === todo.title) ?? todos[todos.length === 1 ? 0 : todo.number - 1];
}

export function afterReview(todo: Todo, verdict: Verdict, policy: Policy): void {
  todo.findings = verdict.findings;
  if (hear(todo, "architect_review", verdict)) return;
  if (verdict.outcome === "reopen") reopen(todo, verdict, policy);
  else if (objects(verdict)) revise(todo, { cause: "review" }, policy);
  else todo.stage = "qa";
}

function afterQa(todo: Todo, verdict: Verdict, policy: Policy): void {
  const reviewed = policy.route.review.includes(todo.risk);
  todo.findings = [...(reviewed ? todo.findings : []), ...verdict.findings];
  todo.evidence = evidencePerCriterion(verdict.evidence, todo.acceptance_criteria.length);
  if (hear(todo, "qa_validation", verdict)) return;
  const unmet = [...todo.evidence, ...verdict.evidence].some((entry) => entry.result !== "pass");
  if (verdict.outcome === "reopen") reopen(todo, verdict, policy);
  else if (objects(verdict) || unmet) revise(todo, { cause: "qa" }, policy);
  else todo.stage = "approved";
}

function objects(verdict: Verdict): boolean {
  return verdict.outcome !== "advance" || verdict.findings.some((finding) => finding.severity === "high");
}
