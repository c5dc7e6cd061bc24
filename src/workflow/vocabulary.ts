export const ROLES = ["research", "planner", "designer", "architect", "developer", "qa"] as const;
export type Role = (typeof ROLES)[number];

export const INTERNAL_ROLES = ["parser", "sourcer"] as const;
export type InternalRole = (typeof INTERNAL_ROLES)[number];

export const STEP_ROLES = {
  research_initial: "research",
  planner_draft: "planner",
  designer_advisory: "designer",
  architect_advisory: "architect",
  planner_finalize: "planner",
  architect_guidance: "architect",
  developer_build: "developer",
  developer_revision: "developer",
  architect_review: "architect",
  qa_validation: "qa",
  sourcer: "sourcer",
  parser: "parser",
} as const satisfies Record<string, Role | InternalRole>;
export type StepName = keyof typeof STEP_ROLES;

/** The scale of both a todo's risk and a finding's severity, lowest first. */
export const LEVELS = ["low", "medium", "high"] as const;
export type Level = (typeof LEVELS)[number];

export const STANCES = ["frugal", "balanced", "quality", "unbounded"] as const;
export type Stance = (typeof STANCES)[number];

export const MODEL_CLASSES = ["trivial", "mid", "heavy"] as const;
export type ModelClass = (typeof MODEL_CLASSES)[number];

/** Reasoning effort, least first. Each backend maps it to the nearest setting that the model has. */
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"] as const;
export type Effort = (typeof EFFORTS)[number];

export const TOOLS = ["list", "read", "search", "edit", "write", "delete", "bash", "recall", "web_search"] as const;
export type ToolName = (typeof TOOLS)[number];

/** Which optional steps a stance runs. */
export interface Route {
  /** Whether every request starts with research, or only when the planner asks. */
  research: boolean;
  /** The risks at which the architect gives guidance before the build. */
  guidance: readonly Level[];
  /** The risks at which the architect reviews. At the others, QA applies the review rubric too. */
  review: readonly Level[];
}
