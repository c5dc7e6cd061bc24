import { fingerprintOf } from "./backlog-item.ts";
import type { Block } from "./lane.ts";
import { caveats } from "./pipeline.ts";
import type { PlannedTodo } from "./results.ts";
import type { Requirement, Sprint } from "./sprint.ts";
import { isDelivered, type Todo } from "./todo.ts";

/** From each requirement to its todos, and so to their evidence and commits. No model has a say in it. */
export interface Trace extends Requirement {
  number: number;
  todos: Todo[];
  /** The planner traced no todo of its plan, so the requirement stands or falls with them all. */
  byMilestone: boolean;
  met: boolean;
}

/** Something that the sprint was for and did not deliver. */
export interface Gap extends Requirement {
  criteria: string[];
  reason: string;
  /** `untried` if the sprint was stopped, cut off or full before it had a fair try, and `asked` if a role has a question. */
  fate: "failed" | "untried" | "asked";
}

/** Where the planner traced nothing, a todo serves the requirement that it is named after, or else all that have no such todo. */
export function traceByDefault(todos: readonly PlannedTodo[], { requirements, planned, considered }: Sprint) {
  if (todos.some((todo) => todo.requirements.length > 0)) return { todos, assumed: [] };
  const batch = requirements
    .map(({ text }, index) => ({ number: index + 1, heading: fingerprintOf(text.split("\n", 1)[0] ?? "") }))
    .slice(planned, considered);
  const named = (todo: PlannedTodo) =>
    batch.filter(({ heading }) => heading === fingerprintOf(todo.title)).map(({ number }) => number);
  const taken = new Set(todos.flatMap(named));
  const assumed = batch.map(({ number }) => number).filter((number) => !taken.has(number));
  const others = todos.filter((todo) => named(todo).length === 0);
  const traced = todos.map((todo) => ({ ...todo, requirements: others.includes(todo) ? assumed : named(todo) }));
  return { todos: traced, assumed: others.length > 0 ? assumed : [] };
}

export function traceRequirements({ requirements, planned, assumed, board }: Sprint): Trace[] {
  return requirements.map((requirement, index) => {
    const number = index + 1;
    const todos = number > planned ? [] : board.todos.filter((todo) => todo.requirements.includes(number));
    return {
      ...requirement,
      number,
      todos,
      byMilestone: assumed.includes(number),
      met: todos.length > 0 && todos.every(isDelivered),
    };
  });
}

export function gapsOf(sprint: Sprint): Gap[] {
  const { todos } = sprint.board;
  /** These todos and all that they need, as far as they are not delivered. */
  const openUnder = (roots: readonly Todo[]) => {
    const needed = new Set(roots);
    for (const todo of needed) for (const number of todo.depends_on) needed.add(todos[number - 1] ?? todo);
    return [...needed].filter((todo) => !isDelivered(todo));
  };
  const traces = traceRequirements(sprint);
  const unmet = traces.filter(({ met }) => !met);
  const accounted = new Set(unmet.flatMap((trace) => openUnder(trace.todos)));
  const progress = traces.some(({ met }) => met);
  const gap = (requirement: Requirement, open: Todo[], mayWait: boolean, planned: boolean): Gap => ({
    ...requirement,
    criteria: open.flatMap((todo) => todo.acceptance_criteria),
    ...explain(sprint, open, { mayWait, planned }),
  });
  return [
    ...unmet.map(({ text, item, todos, number }) =>
      gap({ text, item }, openUnder(todos), progress, number <= sprint.planned),
    ),
    ...todos
      .filter((todo) => !isDelivered(todo) && !accounted.has(todo))
      .map((todo) => gap({ text: todo.title }, openUnder([todo]), false, true)),
  ];
}

/** `mayWait`: a full sprint is no mark against it, because the sprint met other requirements, and so the queue is moving. */
function explain(
  sprint: Sprint,
  open: readonly Todo[],
  { mayWait, planned }: { mayWait: boolean; planned: boolean },
): Pick<Gap, "reason" | "fate"> {
  const own: Block | undefined = planned ? open.find((todo) => todo.blocked)?.blocked : sprint.planning.blocked;
  const untried = (reason: string) => ({ reason, fate: "untried" as const });
  if (own?.cause === "question" && !sprint.stopped) return { reason: `Asked: ${own.message}`, fate: "asked" };
  if (own && !sprint.stopped) return { reason: own.message, fate: "failed" };
  const general = sprint.baseline.blocked ?? sprint.delivery.blocked;
  if (general) return untried(general.message);
  if (sprint.stopped) return untried("The sprint was stopped.");
  if (sprint.cutoff?.passed) return untried("The day's cutoff came first.");
  if (!planned) return untried("It arrived after the last plan.");
  if (open.length === 0) return { reason: "The planner made no todo for it.", fate: "failed" };
  return { reason: "The sprint was full.", fate: mayWait ? "untried" : "failed" };
}

export function closeoutReason(sprint: Sprint): { complete: boolean; reason: string } {
  const { todos } = sprint.board;
  const traces = traceRequirements(sprint);
  const met =
    traces.length > 0
      ? `, which meet ${traces.filter((trace) => trace.met).length} of ${traces.length} requirements`
      : "";
  return {
    complete: sprint.planTaken && gapsOf(sprint).length === 0,
    reason: [`Finished ${todos.filter(isDelivered).length} of ${todos.length} todos${met}.`, ...caveats(sprint)].join(
      "\n",
    ),
  };
}
