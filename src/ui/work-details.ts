import { gapsOf, traceRequirements } from "../workflow/closeout.ts";
import type { Work } from "../workflow/machines.ts";
import type { Delivering } from "../workflow/pipeline.ts";
import { documentOf } from "../workflow/request.ts";
import { isClosed, type Sprint } from "../workflow/sprint.ts";
import { asTodo } from "../workflow/squad/machine.ts";
import { newTodo, type Todo } from "../workflow/todo.ts";
import { type ReviewDetails, viewReview } from "./review-view.ts";
import { type SquadView, viewSquad } from "./squad-view.ts";

export type TodoView = ReturnType<typeof viewTodo>;

/** The part of a view that depends on the kind of work. Every kind has the fields that are not optional. */
export interface Details extends Partial<ReviewDetails> {
  task: string;
  repository: string | null;
  base: string | null;
  branch: string | null;
  commit: string | null;
  merged: boolean;
  /** Text that is the result itself: a planner's answer, or what an action printed. */
  document: string | null;
  todos: TodoView[];
  /** Files that set-up and gates made, and that were kept out of every commit. */
  by_products: string[];
  sprint?: ReturnType<typeof viewSprint>;
  goal?: {
    stop_condition: string;
    sprints: { id: string; milestone: string; state: string; commits: number; cost_usd: number }[];
  };
  squad?: SquadView;
  exit_code?: number | null;
}

export function detailsOf(work: Work): Details {
  const plain = {
    ...{ task: work.title, repository: work.target.repository, base: work.target.base, by_products: work.byProducts },
    ...{ branch: null, commit: null, merged: false, document: null, todos: [] },
  };
  switch (work.kind) {
    case "request":
      return { ...plain, ...deliveryOf(work), task: work.task, document: documentOf(work) ?? null };
    case "sprint": {
      const draft =
        work.board.todos.length === 0 && work.planning.stage === "done" ? work.planning.draft?.todos : undefined;
      const planned = draft && { todos: draft.map((todo, index) => viewTodo(newTodo(todo, index + 1))) };
      return { ...plain, ...deliveryOf(work), ...planned, sprint: viewSprint(work) };
    }
    case "squad": {
      const delivered = deliveryOf({ delivery: work.delivery, board: { todos: [asTodo(work)] } });
      return { ...plain, ...delivered, task: work.prompt, squad: viewSquad(work) };
    }
    case "goal": {
      const sprints = work.sprints.map(({ id, milestone, state, commits, usd }) => ({
        id,
        milestone,
        state,
        commits,
        cost_usd: usd,
      }));
      const delivered = work.sprints.findLast((sprint) => sprint.delivered)?.delivered;
      return {
        ...plain,
        ...delivered,
        base: work.firstBase,
        task: work.objective,
        goal: { stop_condition: work.stopCondition, sprints },
      };
    }
    case "review":
      return { ...plain, base: work.target.base || null, ...viewReview(work) };
    case "discovery":
      return { ...plain, task: work.findings.join("\n") };
    case "parse":
      return { ...plain, task: work.task };
    case "action":
      return { ...plain, document: work.result?.output.trimEnd() || null, exit_code: work.result?.exitCode ?? null };
  }
}

function deliveryOf({ delivery, board }: Delivering) {
  return {
    branch: delivery.commit ? delivery.branch : null,
    commit: delivery.commit ?? null,
    merged: delivery.merge?.merged ?? false,
    todos: board.todos.map(viewTodo),
  };
}

function viewSprint(sprint: Sprint) {
  const { origin, milestone, brief, spec, confirmed, source = null, estimate = null } = sprint;
  const closed = isClosed(sprint);
  return {
    ...{ origin, milestone, brief, spec, confirmed, source, estimate, closed },
    research: sprint.planning.history.filter(({ from }) => from === "research_initial").map(({ summary }) => summary),
    requirements: traceRequirements(sprint).map(({ number, text, item = null, todos, byMilestone, met }) => ({
      ...{ number, text, item, met, by_milestone: byMilestone },
      todos: todos.map((todo) => todo.number),
      commits: todos.flatMap((todo) => todo.commit ?? []),
    })),
    gaps: closed ? gapsOf(sprint).map(({ text, reason }) => ({ text, reason })) : [],
  };
}

function viewTodo(todo: Todo) {
  const { number, title, stage, risk, files, depends_on, requirements, changes, findings, guarded } = todo;
  return {
    ...{ number, title, stage, risk, files, depends_on, requirements },
    blocked: todo.blocked ?? null,
    revisions: todo.failedAttempts,
    commit: todo.commit ?? null,
    criteria: todo.acceptance_criteria.map((criterion, index) => {
      const { result = "not_checked", evidence = "" } = todo.evidence[index] ?? {};
      return { criterion, result, evidence };
    }),
    gates: todo.gates?.results ?? [],
    changes,
    findings,
    guarded: guarded.map(({ path, reason }) => ({ path, reason })),
  };
}
