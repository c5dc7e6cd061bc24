import type { Effort, Level, ModelClass, Route, Stance, StepName } from "../workflow/vocabulary.ts";

/** A place in the team that a stance fills with a class of model. */
export type Seat = "research" | "planner" | "advisor" | "developer" | "review" | "qa" | "lens" | "arbiter" | "intake";

interface Assignment {
  class: ModelClass;
  effort: Effort;
  /** The class for a high-risk todo, where it differs. */
  atHighRisk?: ModelClass;
}

const EVERY_RISK: Level[] = ["low", "medium", "high"];

export const STANCE_TABLE: Record<Stance, { route: Route; seats: Record<Seat, Assignment> }> = {
  frugal: {
    route: { research: false, guidance: ["high"], review: ["medium", "high"] },
    seats: {
      research: { class: "trivial", effort: "none" },
      planner: { class: "mid", effort: "none" },
      advisor: { class: "mid", effort: "none" },
      developer: { class: "mid", effort: "none" },
      review: { class: "mid", effort: "none" },
      qa: { class: "mid", effort: "none" },
      lens: { class: "mid", effort: "none" },
      arbiter: { class: "mid", effort: "low" },
      intake: { class: "trivial", effort: "none" },
    },
  },
  balanced: {
    route: { research: false, guidance: ["medium", "high"], review: EVERY_RISK },
    seats: {
      research: { class: "mid", effort: "low" },
      planner: { class: "heavy", effort: "medium" },
      advisor: { class: "mid", effort: "medium" },
      developer: { class: "mid", effort: "medium" },
      review: { class: "mid", effort: "low" },
      qa: { class: "mid", effort: "low" },
      lens: { class: "mid", effort: "low" },
      arbiter: { class: "mid", effort: "low" },
      intake: { class: "trivial", effort: "none" },
    },
  },
  quality: {
    route: { research: true, guidance: EVERY_RISK, review: EVERY_RISK },
    seats: {
      research: { class: "mid", effort: "medium" },
      planner: { class: "heavy", effort: "high" },
      advisor: { class: "heavy", effort: "medium" },
      developer: { class: "mid", effort: "medium", atHighRisk: "heavy" },
      review: { class: "heavy", effort: "high" },
      qa: { class: "mid", effort: "high" },
      lens: { class: "mid", effort: "high" },
      arbiter: { class: "heavy", effort: "high" },
      intake: { class: "trivial", effort: "low" },
    },
  },
  unbounded: {
    route: { research: true, guidance: EVERY_RISK, review: EVERY_RISK },
    seats: {
      research: { class: "heavy", effort: "xhigh" },
      planner: { class: "heavy", effort: "xhigh" },
      advisor: { class: "heavy", effort: "xhigh" },
      developer: { class: "heavy", effort: "xhigh" },
      review: { class: "heavy", effort: "xhigh" },
      qa: { class: "heavy", effort: "xhigh" },
      lens: { class: "heavy", effort: "xhigh" },
      arbiter: { class: "heavy", effort: "xhigh" },
      intake: { class: "mid", effort: "xhigh" },
    },
  },
};

export const STEP_SEATS: Record<StepName, Seat> = {
  research_initial: "research",
  planner_draft: "planner",
  designer_advisory: "advisor",
  architect_advisory: "advisor",
  planner_finalize: "planner",
  architect_guidance: "advisor",
  developer_build: "developer",
  developer_revision: "developer",
  architect_review: "review",
  qa_validation: "qa",
  sourcer: "intake",
  parser: "intake",
};
