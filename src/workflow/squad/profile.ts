import type { StepName } from "../vocabulary.ts";

/** The built-in agent types, each with the step whose role, model class, notes and skills it has. */
export const SQUAD_STEPS = {
  pm: "planner_draft",
  engineer: "developer_build",
  architect: "architect_review",
  qa: "qa_validation",
} as const satisfies Record<string, StepName>;
export type SquadRole = keyof typeof SQUAD_STEPS;

/** `write` changes a file that exists, and `create` adds one. */
export const FILE_OPERATIONS = ["read", "write", "create", "delete"] as const;
export type FileOperation = (typeof FILE_OPERATIONS)[number];

export const QUALITY_GATES = ["code_review", "basic_testing", "comprehensive_testing", "security_review"] as const;
type QualityGate = (typeof QUALITY_GATES)[number];

export const MAX_ROUNDS = 100;

export interface Member {
  /** Its type, numbered from the second of that type on. */
  name: string;
  type: string;
  role: SquadRole;
  persona: string;
  focus: string[];
  languages: string[];
  frameworks: string[];
  operations: FileOperation[];
  /** It speaks in every Nth round, or with 0 in none. Either way it signs off on the final tree. */
  every: number;
  tracksProgress: boolean;
}

/** Who is in a squad and what it must pass. This is fixed when it starts. */
export interface Profile {
  name: string;
  members: Member[];
  /** With 0, the pm never reflects. */
  reflectEvery: number;
  qualityGates: QualityGate[];
}

export interface MemoryLimits {
  /** The most that one turn's brief may hold, and the most of that which is talk. */
  briefTokens: number;
  talkTokens: number;
  /** Whether older turns keep a line each, or only their ids. */
  summarize: boolean;
}

/** How a squad's turns are run. The owner can change it between resumes. */
export interface Tuning {
  /** Absent when every turn is sent the whole transcript. */
  memory?: MemoryLimits;
  runsCommands: boolean;
  /** The model calls after which a turn passes to the next agent. */
  callsPerTurn?: number;
  /** The model that the project's own file names. */
  model?: string;
  /** Overrides of the `progress_display` settings. */
  display: Record<string, boolean | number | string>;
}

export function writes({ operations }: Pick<Member, "operations">): boolean {
  return operations.some((operation) => operation !== "read");
}
