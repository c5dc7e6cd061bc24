import { expectResult, type JobResult, type JobSpec } from "./job.ts";
import type { Policy } from "./policy.ts";
import { describeRun, revise } from "./setback.ts";
import type { Todo } from "./todo.ts";
import { noteFlakes } from "./todo-pipeline.ts";

/**
 * approved -> (merge -> merge_gates)? -> commit -> done, one todo at a time.
 * The head stands still while a todo is landing, so the tree that was gated is the tree that is committed.
 */

/** The tip of the work's integration branch. */
export interface Head {
  commit: string;
  tree: string;
}

export function isLanding(todo: Todo): boolean {
  return todo.stage === "merge" || todo.stage === "merge_gates" || todo.stage === "commit";
}

export function admitNext(todos: readonly Todo[], head: Head): void {
  // A blocked todo gives up its turn, and merges afresh when it is resumed.
  for (const todo of todos)
    if (todo.blocked && isLanding(todo)) Object.assign(todo, { stage: "approved", turn: todo.turn + 1 });
  if (todos.some(isLanding)) return;
  const next = todos.find((todo) => todo.stage === "approved" && todo.slot !== undefined);
  if (!next) return;
  next.landing = next.tree;
  next.stage = next.base === head.commit ? "commit" : "merge";
}

export function landingJob(todo: Todo, slot: number, head: Head): JobSpec {
  const tree = todo.landing ?? todo.tree;
  if (todo.stage === "merge") return { type: "merge", base: todo.base, tree, onto: head.commit };
  if (todo.stage === "merge_gates") {
    const planned = todo.changes.map((change) => change.path);
    return { type: "gates", place: { slot, base: head.commit, tree }, planned, conflicts: [], verdictOnly: true };
  }
  const gates = (todo.gates?.results ?? []).filter(({ status }) => status === "passed").map(({ command }) => command);
  return { type: "commit", tree, parent: head.commit, message: todo.message || todo.title, todo: todo.number, gates };
}

/** Returns the head, which moves when the todo's commit is made. */
export function afterLandingJob(todo: Todo, result: JobResult, head: Head, policy: Policy): Head {
  if (todo.stage === "merge") {
    const { tree, conflicts } = expectResult(result, "merge");
    todo.landing = tree;
    if (conflicts.length > 0) {
      todo.history.push({ from: "merge", summary: `Conflicts with other todos in ${conflicts.join(", ")}.` });
      rebase(todo, head, tree).conflicts = conflicts;
      revise(todo, { cause: "conflict", paths: conflicts }, policy);
    } else todo.stage = tree === head.tree ? "done" : "merge_gates";
    return head;
  }
  if (todo.stage === "merge_gates") {
    const gated = expectResult(result, "gates");
    const { run } = gated;
    noteFlakes(todo, gated);
    todo.gates = run;
    todo.landing = run.tree;
    if (run.passed) todo.stage = "commit";
    else {
      todo.history.push({ from: "merge", summary: `Merged with other todos: ${describeRun(run)}` });
      revise(rebase(todo, head, run.tree), { cause: "red_merge", run }, policy);
    }
    return head;
  }
  todo.commit = expectResult(result, "commit").commit;
  todo.stage = "done";
  return { commit: todo.commit, tree: todo.landing ?? todo.tree };
}

function rebase(todo: Todo, head: Head, tree: string): Todo {
  return Object.assign(todo, { base: head.commit, baseTree: head.tree, tree });
}
