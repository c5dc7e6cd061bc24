import type { Brief, JobResult, JobSpec } from "./job.ts";
import { stopsEverything, unblock } from "./lane.ts";
import { admitNext, afterLandingJob, type Head, isLanding, landingJob } from "./merge-queue.ts";
import type { Policy } from "./policy.ts";
import type { PlannedTodo } from "./results.ts";
import { newTodo, plannedPart, type Todo } from "./todo.ts";
import { todoJob } from "./todo-job.ts";
import { afterTodoJob, startTodo } from "./todo-pipeline.ts";

/** Planned todos on their way to one integration head: which may run, and in which worktree. */
export interface Board {
  todos: Todo[];
  head: Head;
}

/** Appends a plan's todos, whose `depends_on` count from 1 within that plan. */
export function addTodos(board: Board, planned: readonly PlannedTodo[]): void {
  const offset = board.todos.length;
  board.todos.push(
    ...planned.map((todo, index) =>
      newTodo({ ...todo, depends_on: todo.depends_on.map((number) => number + offset) }, offset + index + 1),
    ),
  );
}

/** Gives free worktrees to the todos that can run, and the merge queue's turn to one that is approved. No todo past number `limit` starts. */
export function schedule(board: Board, policy: Policy, limit = Number.POSITIVE_INFINITY): void {
  for (const todo of board.todos) if (todo.blocked || todo.stage === "done") delete todo.slot;
  const paused = board.todos.some((todo) => stopsEverything(todo.blocked));
  const started = board.todos.filter((todo) => todo.stage !== "waiting");
  const waiting = paused ? [] : board.todos.filter((todo) => todo.stage === "waiting" && todo.number <= limit);
  for (const todo of [...started, ...waiting]) {
    const running = board.todos.filter((other) => other.slot !== undefined);
    if (running.length >= policy.parallel) break;
    if (todo.slot !== undefined || todo.blocked || todo.stage === "done") continue;
    if (todo.stage === "waiting") {
      if (!isReady(todo, board, running)) continue;
      startTodo(todo, board.head, policy);
    }
    todo.slot = 1;
    while (running.some((other) => other.slot === todo.slot)) todo.slot++;
  }
  admitNext(board.todos, board.head);
}

function isReady(todo: Todo, board: Board, running: readonly Todo[]): boolean {
  return (
    todo.depends_on.every((number) => board.todos[number - 1]?.stage === "done") &&
    !running.some((other) => other.files.some((file) => todo.files.includes(file)))
  );
}

export function boardJob(board: Board, todo: Todo, shared: Brief, policy: Policy): JobSpec | undefined {
  if (todo.slot === undefined) return undefined;
  if (isLanding(todo)) return landingJob(todo, todo.slot, board.head);
  return todoJob(todo, todo.slot, { ...shared, plan: board.todos.map(plannedPart) }, policy);
}

export function afterBoardJob(board: Board, todo: Todo, result: JobResult, policy: Policy): void {
  if (isLanding(todo)) board.head = afterLandingJob(todo, result, board.head, policy);
  else afterTodoJob(todo, result, policy);
}

/** The owner's word gives a todo that was at a limit its full allowance again. */
export function unblockTodo(todo: Todo, answer: string | undefined): void {
  if (todo.blocked?.cause === "revision_limit" || todo.blocked?.cause === "reopen_limit") {
    todo.revisions = 0;
    todo.reopens = 0;
  }
  unblock(todo, answer);
}

/** What the old gates passed must pass the new ones too. */
export function gateAgain(todo: Todo): void {
  if (["guard", "review", "qa", "approved"].includes(todo.stage) || isLanding(todo) || todo.stage === "gates") {
    Object.assign(todo, { stage: "gates", turn: todo.turn + 1 });
  }
}
