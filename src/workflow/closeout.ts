import { fingerprintOf } from "./backlog-item.ts";
import { caveats, firstBlock } from "./pipeline.ts";
import type { Requirement, Sprint } from "./sprint.ts";
import type { Todo } from "./todo.ts";

/** From each requirement to its todos, and so to their evidence and commits. No model has a say in it. */
export interface Trace extends Requirement {
  number: number;
  todos: Todo[];
  /** The planner traced no todo at all, so the requirement stands or falls with the whole milestone. */
  byMilestone: boolean;
  met: boolean;
}

/** Something that the sprint was for and did not deliver. */
export interface Gap extends Requirement {
  criteria: string[];
  reason: string;
  /** False if the sprint was stopped, cut off or full before it had a fair try at this. */
  failed: boolean;
}

export function traceRequirements({ requirements, considered, board }: Sprint): Trace[] {
  const untraced = board.todos.every((todo) => todo.requirements.length === 0);
  return requirements.map((requirement, index) => {
    const heading = fingerprintOf(requirement.text.split("\n", 1)[0] ?? "");
    const own = board.todos.filter(
      (todo) => todo.requirements.includes(index + 1) || fingerprintOf(todo.title) === heading,
    );
    const byMilestone = untraced && own.length === 0 && index < considered;
    const todos = byMilestone ? board.todos : own;
    return { ...requirement, number: index + 1, todos, byMilestone, met: todos.length > 0 && todos.every(isDone) };
  });
}

function isDone(todo: Todo): boolean {
  return todo.stage === "done";
}

export function gapsOf(sprint: Sprint): Gap[] {
  const traces = traceRequirements(sprint);
  const strays = sprint.board.todos.filter(
    (todo) => !isDone(todo) && !traces.some((trace) => trace.todos.includes(todo)),
  );
  const gap = (requirement: Requirement, todos: Todo[], planned: boolean): Gap => {
    const open = todos.filter((todo) => !isDone(todo));
    const blocked = open.find((todo) => todo.blocked)?.blocked ?? (sprint.planTaken ? undefined : firstBlock(sprint));
    const early = sprint.stopped
      ? "The sprint was stopped."
      : sprint.cutoff?.passed
        ? "The day's cutoff came first."
        : undefined;
    const waiting = open.some((todo) => todo.number > sprint.maxTodos)
      ? "The sprint was full."
      : "A todo that it needs was not finished.";
    const unplanned = planned ? "The planner made no todo for it." : "It arrived after the last plan.";
    return {
      ...requirement,
      criteria: open.flatMap((todo) => todo.acceptance_criteria),
      reason: blocked?.message ?? early ?? (open.length > 0 ? waiting : unplanned),
      failed: blocked !== undefined || (planned && early === undefined),
    };
  };
  return [
    ...traces
      .filter((trace) => !trace.met)
      .map(({ text, item, todos, number }) => gap({ text, item }, todos, number <= sprint.considered)),
    ...strays.map((todo) => gap({ text: todo.title }, [todo], true)),
  ];
}

export function closeoutReason(sprint: Sprint): { complete: boolean; reason: string } {
  const { todos } = sprint.board;
  const traces = traceRequirements(sprint);
  const met =
    traces.length > 0
      ? `, which meet ${traces.filter((trace) => trace.met).length} of ${traces.length} requirements`
      : "";
  const delivered = (sprint.delivery.commit ?? sprint.target.base) === sprint.board.head.commit;
  const complete = sprint.planTaken && delivered && gapsOf(sprint).length === 0;
  return {
    complete,
    reason: [`Finished ${todos.filter(isDone).length} of ${todos.length} todos${met}.`, ...caveats(sprint)].join("\n"),
  };
}
