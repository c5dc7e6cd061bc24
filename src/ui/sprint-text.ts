import { formatUsd } from "../cost/caps.ts";
import { indent, oneLine, plain, table } from "./text.ts";
import type { TodoView } from "./work-details.ts";
import type { WorkView } from "./work-view.ts";

type SprintView = NonNullable<WorkView["sprint"]>;

export function todoState(todo: TodoView): string {
  return todo.commit?.slice(0, 7) ?? (todo.blocked ? `blocked at ${todo.stage}` : todo.stage);
}

export function estimateText({ estimate }: SprintView): string {
  return estimate
    ? `${formatUsd(estimate.medium)} (${formatUsd(estimate.small)} if the todos are small, ${formatUsd(estimate.large)} if large)`
    : "unknown, since a model has no price";
}

/** What the owner is asked to confirm. */
export function planText(work: WorkView, sprint: SprintView): string {
  const todos = work.todos.map((todo) => {
    const facts = [
      `${todo.risk} risk`,
      todo.requirements.length > 0 && `requirement ${todo.requirements.join(", ")}`,
      todo.depends_on.length > 0 && `after ${todo.depends_on.join(", ")}`,
    ];
    const criteria = todo.criteria.map(({ criterion }) => `- ${criterion}`).join("\n");
    return `${todo.number}. ${oneLine(todo.title, 200)} (${facts.filter(Boolean).join("; ")})\n${indent(criteria, "   ")}`;
  });
  return [`Plan: ${plain(work.title)}`, plain(sprint.spec), todos.join("\n"), `Estimate: ${estimateText(sprint)}`]
    .filter(Boolean)
    .join("\n\n");
}

/** Each todo's state, and each requirement traced to its todos and commits. */
export function boardText(work: WorkView, sprint: SprintView): string {
  const todos = table(
    work.todos.map((todo) => [
      todo.stage === "done" ? "✓" : todo.blocked ? "✗" : "·",
      `${todo.number}.`,
      oneLine(todo.title, 60),
      todoState(todo),
    ]),
  );
  const requirements = table(
    sprint.requirements.map(({ number, text, met, todos, by_milestone }) => [
      met ? "✓" : sprint.closed ? "✗" : "·",
      `${number}.`,
      oneLine(text, 60),
      todos.length === 0 ? "no todo" : by_milestone ? "the whole milestone" : `todo ${todos.join(", ")}`,
    ]),
  );
  return [todos && `Todos\n${indent(todos)}`, requirements && `Requirements\n${indent(requirements)}`]
    .filter(Boolean)
    .join("\n\n");
}
