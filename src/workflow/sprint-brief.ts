import type { Brief } from "./job.ts";
import type { Sprint } from "./sprint.ts";
import type { Todo } from "./todo.ts";

/** What a sprint's roles are told of it. A todo's roles get only the requirements that it serves. */
export function sprintFacts(sprint: Sprint, todo: Todo | undefined): Omit<Brief, "history"> {
  const { milestone, brief, spec, board } = sprint;
  const requirements = sprint.requirements
    .slice(0, sprint.considered)
    .map(({ text }, index) => ({ number: index + 1, text }))
    .filter(({ number }) => !todo?.requirements.length || todo.requirements.includes(number))
    .map(({ number, text }) => `${number}. ${text.replaceAll("\n", "\n   ")}`);
  const planned = todo
    ? []
    : board.todos.map(
        ({ title, stage, requirements }) =>
          `- ${title} (${stage === "done" ? "done" : "not done"}; serves ${requirements.join(", ") || "the milestone"})`,
      );
  const task = [
    milestone && `Sprint milestone: ${milestone}`,
    brief,
    requirements.length > 0 && `Requirements:\n${requirements.join("\n")}`,
    spec && `Spec:\n${spec}`,
    planned.length > 0 &&
      `These todos exist already. Plan only for the requirements that none of them serves:\n${planned.join("\n")}`,
  ];
  return { task: task.filter(Boolean).join("\n\n"), room: todo ? undefined : sprint.maxTodos - board.todos.length };
}
