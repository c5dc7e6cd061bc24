import type { Attachment } from "../config/attachments.ts";
import type { Config } from "../config/schema.ts";
import { personaFor, SPRINT_PLANNING, TEAM_PROMPT } from "../roles/personas.ts";
import type { Gate } from "../workflow/evidence.ts";
import { STEP_RESULTS, type StepSpec } from "../workflow/job.ts";
import {
  answersSection,
  guardedText,
  historySection,
  openPointsSection,
  runText,
  setbackSection,
  todoSection,
} from "./brief-sections.ts";
import { diffSection } from "./diff-section.ts";
import { bullets, fenced, paragraphs, section } from "./markdown.ts";
import { repositoryMap } from "./repository-map.ts";

/** What was read from the repository and the workspace for one step. */
export interface Material {
  /** The repository's AGENTS.md or CLAUDE.md, as at the base commit, so that a change cannot instruct its reviewers. */
  conventions: string;
  /** The owner's additions to this role's prompt. */
  roleNotes: string;
  commitPolicy: string;
  skills: readonly { path: string; description: string }[];
  /** The end of the role's journal. */
  journal: string;
  attachments: readonly Attachment[];
  gates: readonly Gate[];
  subfolder: string;
  files: readonly string[];
  diff: string;
}

const RED_BASELINE = {
  plan: "Nothing is delivered while a gate is red. Make fixing this part of the first todo if it belongs to the work or is small; otherwise block with this cause. If the tests only lack ignored files, variables or local services, tell the owner to list them in `sandbox.copy`, `sandbox.env` and `sandbox.ports`.",
  other: "They must be green before anything is delivered.",
};

/** Lays a step's prompt out in the order of its cache life. */
export function stepPrompt(spec: Pick<StepSpec, "step" | "brief">, material: Material, config: Config) {
  const { step, brief } = spec;
  const kind = STEP_RESULTS[step];
  const persona = paragraphs(
    personaFor(step, brief.purpose).prompt,
    kind === "plan" && brief.room !== undefined && `${SPRINT_PLANNING}- The sprint has room for ${brief.room} todos.`,
    ownerNotes(material),
  );
  const team = paragraphs(TEAM_PROMPT, section("The repository's own instructions", material.conventions));
  const work = section(
    "The work",
    brief.task,
    material.subfolder && `The owner asked from the folder ${material.subfolder}.`,
  );
  const answers = paragraphs(
    section("Your journal, from earlier work", material.journal),
    answersSection(brief.history),
  );
  const history = historySection(brief.history, config.prompt_context);

  if (kind === "verdict") {
    const allowed = brief.guarded?.map((change) => `${change.path}: ${change.reason}`) ?? [];
    return {
      system: team,
      shared: paragraphs(
        work,
        todoSection(brief),
        diffSection(material.diff),
        section("Changes to existing checks, which the plan allows", bullets(allowed)),
        section("The gates on this tree", brief.gates && runText(brief.gates)),
      ),
      own: paragraphs(persona, answers, history, openPointsSection(brief)),
    };
  }

  const gates = material.gates.map((gate) => `\`${gate.command}\``).join(", ");
  const shared = paragraphs(
    work,
    section("Attachments", attachmentsText(material)),
    section("Gates", gates || "The repository has none yet."),
    material.files.length > 0 && section("Files", repositoryMap(material.files)),
  );
  const trouble = paragraphs(setbackSection(brief.setback), openPointsSection(brief));
  const own = paragraphs(
    brief.baseline &&
      !brief.purpose &&
      section(
        "The gates were red before the work began",
        runText(brief.baseline),
        RED_BASELINE[kind === "plan" ? kind : "other"],
      ),
    todoSection(brief),
    answers,
    history,
    section("The changes to judge", brief.guarded && guardedText(brief.guarded)),
    trouble,
  );
  return {
    system: paragraphs(team, persona),
    shared,
    own,
    followUp: kind === "build" ? followUp(spec, trouble, config) : undefined,
  };
}

export function attachmentsText({ attachments }: Material): string {
  return paragraphs(
    ...attachments.map(({ name, text }) =>
      text === undefined ? `${name} is not text, so it cannot be shown.` : `${name}:\n${fenced(text)}`,
    ),
  );
}

export function ownerNotes({ roleNotes, skills, commitPolicy }: Material): string {
  return paragraphs(
    section("The owner's notes for your role", roleNotes),
    section(
      "Skills: read one when its subject comes up",
      bullets(skills.map(({ path, description }) => `${path}: ${description}`)),
    ),
    section("The owner's commit policy", commitPolicy),
  );
}

/** A developer's session has seen the brief, so a revision is told only what has happened since its last turn. */
function followUp({ brief }: Pick<StepSpec, "brief">, trouble: string, config: Config): string | undefined {
  const lastTurn = brief.history.findLastIndex((report) => report.from.startsWith("developer_"));
  if (lastTurn < 0) return undefined;
  const since = brief.history.slice(lastTurn + 1);
  return paragraphs(
    since.some((report) => report.from === "planner_finalize") && todoSection(brief),
    answersSection(since),
    historySection(
      since.filter((report) => report.from !== "gates"),
      config.prompt_context,
    ),
    trouble,
    "Continue, and submit again.",
  );
}
