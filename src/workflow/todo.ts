import type { FileChange, GateRun, GuardedChange } from "./evidence.ts";
import type { Setback } from "./job.ts";
import { newLane } from "./lane.ts";
import type { Evidence, Finding, PlannedTodo } from "./results.ts";
import type { PanelLane } from "./review-stage.ts";

export type TodoStage =
  | "waiting"
  | "guidance"
  | "design"
  | "rescope"
  | "build"
  | "gates"
  | "guard"
  | "review"
  | "qa"
  /** Passed QA, and waits for its turn in the merge queue. */
  | "approved"
  | "merge"
  | "merge_gates"
  | "commit"
  | "done";

export interface Todo extends PlannedTodo, PanelLane {
  number: number;
  stage: TodoStage;
  /** The worktree that it holds while it runs. */
  slot?: number;
  /** The commit that it builds on, that commit's tree, and the developer's tree. Empty until it starts. */
  base: string;
  baseTree: string;
  tree: string;
  /** Since it started or the owner last resumed it. */
  revisions: number;
  reopens: number;
  /** All revisions, which a resume does not forget. */
  failedAttempts: number;
  setback?: Setback;
  message: string;
  gates?: GateRun;
  /** Gates that failed and then passed on one tree, in any run. */
  flakes: string[];
  changes: FileChange[];
  guarded: GuardedChange[];
  /** The guarded files that the planner has had its one look at. */
  shownToPlanner: string[];
  /** The files that the last merge left conflict markers in. */
  conflicts: string[];
  findings: Finding[];
  evidence: Evidence[];
  /** The tree that its commit will have: its own, or the merge of it with the integration head. */
  landing?: string;
  /** Absent from a done todo only if other todos had already made all its changes. */
  commit?: string;
  /** Whether its commit has reached the owner's repository. */
  delivered?: boolean;
}

export function newTodo(planned: PlannedTodo, number: number): Todo {
  return {
    ...planned,
    ...newLane(),
    number,
    stage: "waiting",
    base: "",
    baseTree: "",
    tree: "",
    revisions: 0,
    reopens: 0,
    failedAttempts: 0,
    message: "",
    flakes: [],
    changes: [],
    guarded: [],
    shownToPlanner: [],
    conflicts: [],
    findings: [],
    evidence: [],
  };
}

export function plannedPart(todo: PlannedTodo): PlannedTodo {
  const { title, acceptance_criteria, files, depends_on, risk, notes, requirements } = todo;
  return { title, acceptance_criteria, files, depends_on, risk, notes, requirements };
}

export function unplannedGuardedChanges(todo: Todo): GuardedChange[] {
  return todo.guarded.filter((change) => !todo.files.includes(change.path));
}

export function isDelivered(todo: Todo): boolean {
  return todo.stage === "done" && (todo.commit === undefined || todo.delivered === true);
}
