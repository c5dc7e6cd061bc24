import type { Brief, JobSpec, StepSpec } from "./job.ts";
import type { Policy } from "./policy.ts";
import { plannedPart, type Todo, unplannedGuardedChanges } from "./todo.ts";
import { buildStep } from "./todo-pipeline.ts";
import type { StepName } from "./vocabulary.ts";

export function goesToPanel({ risk }: Pick<Todo, "risk">, { stance }: Pick<Policy, "stance">): boolean {
  return risk === "high" && (stance === "quality" || stance === "unbounded");
}

/** The job of a todo that is between its start and its approval, with the facts that this role needs. */
export function todoJob(todo: Todo, slot: number, shared: Brief, policy: Policy): JobSpec | undefined {
  const place = { slot, base: todo.base, tree: todo.tree };
  const { findings, evidence, setback, gates, guarded } = todo;
  const step = (name: StepName, facts: Partial<Brief>): StepSpec => ({
    type: "step",
    step: name,
    place,
    risk: todo.risk,
    failedAttempts: todo.failedAttempts,
    brief: {
      ...shared,
      todo: { ...plannedPart(todo), number: todo.number },
      history: [...shared.history, ...todo.history],
      ...facts,
    },
  });
  switch (todo.stage) {
    case "guidance":
      return step("architect_guidance", { findings, evidence });
    case "design":
      return step("designer_advisory", { findings, evidence });
    case "rescope":
      return step("planner_finalize", { purpose: "rescope", findings, evidence });
    case "build":
      return step(buildStep(todo), { setback, findings, evidence });
    case "gates":
      return { type: "gates", place, planned: todo.files, conflicts: todo.conflicts };
    case "guard":
      return step("planner_finalize", { purpose: "guard", guarded: unplannedGuardedChanges(todo) });
    case "review": {
      const review = step("architect_review", { gates, guarded, findings });
      return goesToPanel(todo, policy) ? { type: "panel", place, brief: review.brief } : review;
    }
    case "qa": {
      const purpose = policy.route.review.includes(todo.risk) ? undefined : "qa_with_review";
      return step("qa_validation", { purpose, gates, guarded, findings });
    }
    default:
      return undefined;
  }
}
