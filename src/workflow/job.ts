import type { FileChange, Gate, GateResult, GateRun, GuardedChange } from "./evidence.ts";
import type { Report } from "./lane.ts";
import type { Reading } from "./parser.ts";
import type {
  Build,
  Evidence,
  Finding,
  Plan,
  PlannedTodo,
  Research,
  RoleReport,
  Sourcing,
  Verdict,
} from "./results.ts";
import type { PanelResult, PanelSpec } from "./review-plan.ts";
import type { Turn } from "./squad/jobs.ts";
import type { TurnResult } from "./squad/results.ts";
import type { Level, StepName } from "./vocabulary.ts";
import type { EarlierBranch } from "./work.ts";

/** Which of the work's worktrees a job uses, and what it must hold. */
export interface Place {
  slot: number;
  /** The commit that the todo builds on. */
  base: string;
  tree: string;
}

/** Why a todo went back to its developer. */
export type Setback =
  | { cause: "red_gate" | "red_merge"; run: GateRun }
  | { cause: "guard"; changes: GuardedChange[] }
  | { cause: "conflict"; paths: string[] }
  | { cause: "no_change" | "unfinished" | "review" | "qa" | "reopened" };

/** The facts that a step is told. `context/` turns them into text. */
export interface Brief {
  task: string;
  /** What the step is for, where one step name has several uses. */
  purpose?: "guard" | "rescope" | "outside_research" | "qa_with_review" | "discovery";
  /** How many more todos a sprint can take. */
  room?: number;
  history: Report[];
  baseline?: GateRun;
  /** The draft for an advisor or planner, and the todo's neighbours for a developer. */
  plan?: PlannedTodo[];
  todo?: PlannedTodo & { number: number };
  setback?: Setback;
  findings?: Finding[];
  evidence?: Evidence[];
  gates?: GateRun;
  guarded?: GuardedChange[];
  turn?: Turn;
}

/** The kind of result that each step returns. */
export const STEP_RESULTS = {
  research_initial: "research",
  planner_draft: "plan",
  designer_advisory: "advice",
  architect_advisory: "advice",
  planner_finalize: "plan",
  architect_guidance: "advice",
  developer_build: "build",
  developer_revision: "build",
  architect_review: "verdict",
  qa_validation: "verdict",
  sourcer: "sourcing",
  parser: "reading",
} as const satisfies Record<StepName, JobResult["type"]>;

export interface StepSpec {
  type: "step";
  step: StepName;
  /** What users and gateways see, where the step only borrows the role of `step`. */
  name?: string;
  place: Place;
  brief: Brief;
  risk: Level;
  /** Revisions so far, which move the developer up a class. */
  failedAttempts: number;
}

export type JobSpec =
  | StepSpec
  | PanelSpec
  /** An `empty` project has nothing yet for set-up or gates to run on. */
  | { type: "baseline"; slot: number; base: string; earlier: EarlierBranch[]; empty?: boolean }
  | { type: "action"; base: string; argv: string[] }
  | { type: "gates"; place: Place; planned: string[]; conflicts: string[]; verdictOnly?: boolean }
  | { type: "merge"; base: string; tree: string; onto: string }
  | { type: "commit"; tree: string; parent: string; message: string; todo: number; gates: string[] }
  | { type: "deliver"; commit: string; branch: string; checkOut?: boolean };

/** What a whole sprint should cost, in USD, if its todos turn out to be of that size. */
export type SprintEstimate = Record<"small" | "medium" | "large", number>;

export type JobResult =
  | { type: "action"; result: GateResult }
  | { type: "sourcing"; report: Sourcing }
  | { type: "reading"; report: Reading }
  | { type: "baseline"; base: string; run: GateRun; detected: Gate[]; byProducts: string[] }
  | { type: "research"; report: Research }
  | { type: "plan"; report: Plan; estimate?: SprintEstimate }
  | { type: "advice"; report: RoleReport }
  | { type: "build"; report: Build; tree: string }
  | { type: "verdict"; report: Verdict }
  | TurnResult
  | PanelResult
  | {
      type: "gates";
      run: GateRun;
      byProducts: string[];
      changes: FileChange[];
      guarded: GuardedChange[];
      /** The conflicted files that still hold markers. */
      unresolved: string[];
    }
  | { type: "merge"; tree: string; conflicts: string[] }
  | { type: "commit"; commit: string }
  | {
      type: "deliver";
      branch: string;
      /** Under `delivery: merge`, whether the user's own branch moved too. */
      merge?: { merged: true } | { merged: false; reason: string };
    };

export interface Job {
  /** `WORK/LANE/TURN`. The same state always gives the same id. */
  id: string;
  /** `base`, `plan`, `deliver` or a todo's number. */
  lane: string;
  spec: JobSpec;
  /** What its calls are attributed to, where that is a sprint's todo and not the work itself. */
  attribution?: string;
  /** A job that shares its prompt. It starts once that one is being answered, and so finds the prompt in the cache. */
  after?: string;
}

/** The name that users see for a job. */
export function jobName(spec: JobSpec): string {
  if (spec.type === "lens") return `lens_${spec.call.lens}`;
  return spec.type === "step" ? (spec.name ?? spec.step) : spec.type;
}

/** A result is always of the kind that its job asked for, so anything else is a fault of the runtime. */
export function expectResult<Type extends JobResult["type"]>(result: JobResult, type: Type) {
  if (result.type !== type) throw new Error(`Expected a ${type} result, and got ${result.type}`);
  return result as Extract<JobResult, { type: Type }>;
}
