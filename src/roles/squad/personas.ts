import type { Turn } from "../../workflow/squad/jobs.ts";
import { type FileOperation, type SquadRole, writes } from "../../workflow/squad/profile.ts";
import type { ToolName } from "../../workflow/vocabulary.ts";
import type { Persona } from "../personas.ts";
import rubric from "../review-rubric.md";
import architect from "./architect.md";
import engineer from "./engineer.md";
import pm from "./pm.md";
import qa from "./qa.md";
import squad from "./squad.md";

const PROMPTS: Record<SquadRole, string> = { pm, engineer, architect, qa };

/** All that an agent of the profile's own type is told of the role that it stands in. */
const RESULT_NOTES: Record<SquadRole, string> = {
  pm: "Submit `todos` to add work: their `acceptance_criteria` become the requirements.",
  engineer: "The gates run after your turn. Never delete, skip or loosen a test that the repository already had.",
  architect: "Put what must change in `findings`; a `high` one stops delivery.",
  qa: "Put defects in `findings`, and what you checked in `evidence`, by each requirement's number.",
};

const TOOLS_OF: Record<FileOperation, ToolName[]> = {
  read: ["list", "read", "search", "bash"],
  write: ["edit", "write"],
  create: ["write"],
  delete: ["delete"],
};

const VERBS = { read: "read files", write: "change files", create: "add files", delete: "delete files" };

/** The prompt is the same in every round, so that it is read from the cache. */
export function squadPersona(turn: Pick<Turn, "member" | "purpose" | "profile" | "tuning">): Persona {
  const { member, purpose, profile, tuning } = turn;
  const { type, role, operations } = member;
  const list = (label: string, items: readonly string[]) => items.length > 0 && `${label}: ${items.join(", ")}.`;
  const own =
    type === role ? [PROMPTS[role], member.persona] : [`# Your role: ${type}`, member.persona, RESULT_NOTES[role]];
  const settings = [
    list("Your focus", member.focus),
    list("Use these languages", member.languages),
    list("Use these frameworks", member.frameworks),
    member.tracksProgress && "In every summary, say which requirements are met and which are left.",
    role === "qa" && profile.qualityGates.includes("comprehensive_testing") && "Give evidence for every requirement.",
    operations.length < 4 &&
      `You may only ${operations.map((operation) => VERBS[operation]).join(", ") || "talk"}${writes(member) ? "; any other change is undone" : ""}.`,
    tuning.callsPerTurn && `Your turn ends after ${tuning.callsPerTurn} replies, so submit by then.`,
  ];
  const reviews = role === "architect" && profile.qualityGates.includes("code_review");
  const building = writes(member) && (purpose === "work" || purpose === "reflection");
  const shell = tuning.runsCommands && (role !== "pm" || building);
  const tools = operations
    .filter((operation) => building || operation === "read")
    .flatMap((operation) => TOOLS_OF[operation])
    .filter((tool) => shell || tool !== "bash");
  return {
    prompt: [squad, ...own, reviews && rubric, settings.filter(Boolean).join("\n")]
      .flatMap((part) => (part ? part.trim() : []))
      .join("\n\n"),
    tools: [...new Set(tools), "recall"],
    access: building ? "write" : "read",
  };
}
