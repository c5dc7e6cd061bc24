import type { Evidence, Plan, PlannedTodo, Sourcing, Verdict } from "./results.ts";

/** What a role must repair in a result that has the right shape. */

export function planProblems(plan: Plan): string[] {
  if (plan.outcome === "block") return [];
  const problems = plan.todos.flatMap((todo, index) =>
    todo.depends_on
      .filter((number) => number < 1 || number > plan.todos.length)
      .map(
        (number) =>
          `Todo ${index + 1} depends on todo ${number}, but the todos are numbered 1 to ${plan.todos.length}.`,
      ),
  );
  if (plan.outcome !== "advance" && plan.consult === "nobody") {
    problems.push("A plan's outcome is `advance`, or `block` with a question for the owner.");
  }
  const cycle = problems.length > 0 ? [] : todosInCycle(plan.todos);
  if (cycle.length > 0) problems.push(`Todos ${cycle.join(", ")} can never start: their depends_on form a cycle.`);
  return problems;
}

function todosInCycle(todos: readonly PlannedTodo[]): number[] {
  const waiting = new Map(todos.map((todo, index) => [index + 1, todo.depends_on]));
  for (let before = -1; before !== waiting.size;) {
    before = waiting.size;
    for (const [number, needs] of waiting) if (!needs.some((need) => waiting.has(need))) waiting.delete(number);
  }
  return [...waiting.keys()];
}

/** Asking QA again in the same conversation is far cheaper than the revision that a missing criterion would cost. */
export function evidenceProblems(verdict: Pick<Verdict, "outcome" | "evidence">, criteria: number): string[] {
  if (verdict.outcome !== "advance") return [];
  const numbers = verdict.evidence.map((entry) => entry.criterion);
  const unknown = numbers.filter((number) => number < 1 || number > criteria);
  const missing = Array.from({ length: criteria }, (_, index) => index + 1).filter((n) => !numbers.includes(n));
  return missing.length === 0
    ? []
    : [
        `Give evidence for criterion ${missing.join(", ")}.`,
        ...unknown.map((number) => `There is no criterion ${number}: they are numbered 1 to ${criteria}.`),
      ];
}

/** One entry for each criterion. The worst of several wins, and silence is `not_checked`. */
export function evidencePerCriterion(evidence: readonly Evidence[], criteria: number): Evidence[] {
  return Array.from({ length: criteria }, (_, index) => {
    const entries = evidence.filter((entry) => entry.criterion === index + 1);
    const worst = entries.find((entry) => entry.result === "fail") ?? entries.find((entry) => entry.result !== "pass");
    return worst ?? entries[0] ?? { criterion: index + 1, result: "not_checked", evidence: "" };
  });
}

export function milestoneProblems(report: Sourcing): string[] {
  return report.outcome === "block" || report.goal_met || report.milestone !== ""
    ? []
    : ["Set `goal_met`, or propose the next `milestone`."];
}
