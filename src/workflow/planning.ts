import { type Brief, expectResult, type JobResult, type Place, type StepSpec } from "./job.ts";
import { hear, type Lane, newLane, unblock } from "./lane.ts";
import type { Policy } from "./policy.ts";
import type { Plan } from "./results.ts";

/** research_initial? -> planner_draft -> (research | designer_advisory | architect_advisory -> planner_finalize)* */
export interface Planning extends Lane {
  stage: "research" | "outside_research" | "plan" | "designer" | "architect" | "done";
  /** The planner's newest result, which is the plan once the stage is `done`. */
  draft?: Plan;
  advisories: number;
}

export function newPlanning(research: boolean): Planning {
  return { ...newLane(), stage: research ? "research" : "plan", advisories: 0 };
}

export function planningJob(planning: Planning, place: Place, shared: Omit<Brief, "history">): StepSpec | undefined {
  if (planning.stage === "done") return undefined;
  const steps = {
    research: "research_initial",
    outside_research: "research_initial",
    plan: planning.draft ? "planner_finalize" : "planner_draft",
    designer: "designer_advisory",
    architect: "architect_advisory",
  } as const;
  const brief: Brief = { ...shared, history: planning.history, plan: planning.draft?.todos };
  if (planning.stage === "outside_research") brief.purpose = "outside_research";
  return { type: "step", step: steps[planning.stage], place, brief, risk: "medium", failedAttempts: 0 };
}

export function afterPlanningJob(planning: Planning, result: JobResult, policy: Policy): void {
  switch (planning.stage) {
    case "research":
    case "outside_research": {
      const { report } = expectResult(result, "research");
      const goOutside = planning.stage === "research" && report.outside_question !== "";
      const summary = [
        report.summary,
        ...(goOutside ? [`To look up outside the repository: ${report.outside_question}`] : []),
        ...report.sources.map((source) => `Source: ${source}`),
      ].join("\n");
      // Research informs the plan and never stalls it: a question of its own is for the planner to weigh.
      planning.history.push({ from: "research_initial", outcome: report.outcome, summary });
      planning.stage = goOutside ? "outside_research" : "plan";
      return;
    }
    case "designer":
    case "architect":
      if (!hear(planning, `${planning.stage}_advisory`, expectResult(result, "advice").report)) planning.stage = "plan";
      return;
    case "plan":
      afterPlan(planning, expectResult(result, "plan").report, policy);
      return;
    case "done":
      return;
  }
}

function afterPlan(planning: Planning, plan: Plan, policy: Policy): void {
  if (hear(planning, planning.draft ? "planner_finalize" : "planner_draft", plan)) return;
  planning.draft = plan;
  if (plan.consult === "nobody") {
    planning.stage = "done";
    return;
  }
  planning.stage = plan.consult;
  if (planning.advisories < policy.limits.advisories) planning.advisories++;
  else {
    const message = `The planner wants more advice after ${planning.advisories} advisory passes: ${plan.summary}`;
    planning.blocked = { cause: "advisory_limit", message };
  }
}

/** Research that cannot be done becomes a stated risk. */
export function skipResearch(planning: Planning, reason: string): void {
  planning.history.push({ from: "research_initial", summary: `Risk: research was not completed. ${reason}` });
  planning.stage = "plan";
  planning.turn++;
}

export function unblockPlanning(planning: Planning, answer: string | undefined): void {
  if (planning.blocked?.cause === "advisory_limit") {
    planning.advisories = 0;
    // The owner's answer stands in for the advice.
    if (answer !== undefined) planning.stage = "plan";
  }
  unblock(planning, answer);
}
