import type { Brief } from "../workflow/job.ts";
import type { StepName, ToolName } from "../workflow/vocabulary.ts";
import architect from "./architect.md";
import architectReview from "./architect-review.md";
import designer from "./designer.md";
import developer from "./developer.md";
import parser from "./parser.md";
import planner from "./planner.md";
import plannerGuard from "./planner-guard.md";
import plannerRescope from "./planner-rescope.md";
import qa from "./qa.md";
import research from "./research.md";
import researchOutside from "./research-outside.md";
import rubric from "./review-rubric.md";
import sourcer from "./sourcer.md";
import sourcerDiscovery from "./sourcer-discovery.md";

export { default as SPRINT_PLANNING } from "./planner-sprint.md";
export { default as TEAM_PROMPT } from "./team.md";

export interface Persona {
  prompt: string;
  tools: readonly ToolName[];
  access: "read" | "write";
}

const LOOK: ToolName[] = ["list", "read", "search", "recall"];
const reader = (prompt: string): Persona => ({ prompt, tools: LOOK, access: "read" });
/** Review and QA have the same tools, so that QA reads the diff from the cache. */
const checker = (prompt: string): Persona => ({ prompt, tools: [...LOOK, "bash"], access: "read" });
const builder: Persona = { prompt: developer, tools: [...LOOK, "edit", "write", "delete", "bash"], access: "write" };

const BY_STEP: Record<StepName, Persona> = {
  research_initial: reader(research),
  planner_draft: reader(planner),
  designer_advisory: reader(designer),
  architect_advisory: reader(architect),
  planner_finalize: reader(planner),
  architect_guidance: reader(architect),
  developer_build: builder,
  developer_revision: builder,
  architect_review: checker(`${architectReview}\n${rubric}`),
  qa_validation: checker(qa),
  sourcer: reader(sourcer),
  parser: { prompt: parser, tools: [], access: "read" },
};

const BY_PURPOSE: Record<NonNullable<Brief["purpose"]>, Persona> = {
  discovery: { prompt: sourcerDiscovery, tools: [], access: "read" },
  guard: reader(plannerGuard),
  rescope: reader(plannerRescope),
  // It reads the web, so it gets no way to read the repository and put that into a query.
  outside_research: { prompt: researchOutside, tools: ["web_search"], access: "read" },
  qa_with_review: checker(`${qa}\nNo architect reviews this change, so you do too. ${rubric}`),
};

export function personaFor(step: StepName, purpose?: Brief["purpose"]): Persona {
  return purpose ? BY_PURPOSE[purpose] : BY_STEP[step];
}
