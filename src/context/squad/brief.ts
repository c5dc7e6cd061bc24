import { TEAM_PROMPT } from "../../roles/personas.ts";
import { JobError } from "../../workflow/failure.ts";
import type { Brief } from "../../workflow/job.ts";
import type { Turn } from "../../workflow/squad/jobs.ts";
import { type Memory, type Purpose, requirementsOf } from "../../workflow/squad/memory.ts";
import { attachmentsText, type Material, ownerNotes } from "../brief.ts";
import { answersSection, findingText, guardedText, runText } from "../brief-sections.ts";
import { diffSection } from "../diff-section.ts";
import { bullets, clip, numbered, paragraphs, section } from "../markdown.ts";
import { repositoryMap } from "../repository-map.ts";
import { fit, tokensIn } from "./fit.ts";
import { entriesOf, foldTalk, wholeTalk, wholeTurn } from "./talk.ts";

/** What a first turn's brief holds beside the prompt. */
export const FRAME_TOKENS = 200;
/** Headings and blank lines between the parts that are fitted. */
const SEAM_TOKENS = 8;

const TASKS: Record<Purpose, string> = {
  work: "",
  reflection:
    "This is a round of reflection. Weigh what has really been built against the prompt, and say what is missing or has drifted. Then reset the priorities: submit the todos that still need work, most important first.",
  sign_off:
    "Sign-off: the gates are green, and you have not passed the files as they now are. You cannot change them in this turn. Say `advance` if they can be delivered, or else `revise`, with what must change.",
  guard:
    "The changes below touch tests that the repository already had, or what its gates run, so they need your word. Allow a file only if the prompt really changes what it checked, and what remains is as strict. Submit `advance` with one todo whose `files` are those that you allow. Any other must be undone.",
};

/**
 * One turn's prompt, and the whole texts behind what it shortens. `howToOpen` says how this backend reaches those.
 * The prompt, the owner's answers, decisions, requirements and open findings are never cut.
 */
export function turnPrompt(o: { brief: Brief; turn: Turn; persona: string; material: Material; howToOpen: string }) {
  const { brief, turn, material } = o;
  const { memory, member, purpose, changes } = turn;
  const limits = turn.tuning.memory;
  const bound = limits?.briefTokens ?? Number.POSITIVE_INFINITY;
  const touched = new Set(changes.map(({ path }) => path));
  const texts = {
    files: changes.map(({ path, status }) => `${path} (${status})`).join("\n"),
    gates: paragraphs(gatesText(brief, material), checksText(brief, purpose)),
    diff: material.diff,
    attachments: attachmentsText(material),
  };
  const records = { ...texts, ...Object.fromEntries(entriesOf(memory.talk).map((it) => [it.id, wholeTurn(it)])) };

  const shared = section(
    "The prompt",
    brief.task,
    material.subfolder && `Build it in the folder ${material.subfolder}.`,
  );
  const head = paragraphs(
    section("Your journal, from earlier work", material.journal),
    answersSection(brief.history),
    memorySections(turn),
  );
  const foot = section(
    `Round ${turn.round} of ${turn.rounds}`,
    `You are ${member.name}, in a squad of ${turn.profile.members.map(({ name }) => name).join(", ")}.`,
    TASKS[purpose],
    memory.talk.length > 0 && purpose !== "guard" && turn.faults.length > 0 && `In the way:\n${bullets(turn.faults)}`,
    memory.talk.length > 0 &&
      `${o.howToOpen} The ids: a turn's, ${Object.entries(texts)
        .flatMap(([id, text]) => (text ? id : []))
        .join(", ")}.`,
  );
  let room = bound - tokensIn(paragraphs(shared, head, foot));
  if (room < 0) {
    throw new JobError(
      "context",
      `The prompt, decisions, requirements and open findings come to about ${bound - room} tokens, and are never cut. ` +
        `Raise max_context_tokens above ${bound} in the project's settings.`,
    );
  }

  /** Gives a part at most its share of the room that is left. */
  const take = (title: string, share: number, render: (tokens: number) => string) => {
    const part = section(title, render(Math.floor(room * share) - SEAM_TOKENS - tokensIn(title)));
    room -= part === "" ? 0 : tokensIn(part) + 2;
    return part;
  };
  const clipped = (text: string) => (tokens: number) => fit(text.length + 20, tokens, (limit) => clip(text, limit));
  const files = take("Files touched", 0.5, clipped(texts.files));
  const gates = take(
    purpose === "guard" ? "The gates, and the changes to judge" : "The gates",
    0.6,
    clipped(texts.gates),
  );
  const attached = take("Attachments", 0.5, clipped(texts.attachments));
  const talk = take("What has been said", texts.diff ? 0.5 : 0.9, (tokens) =>
    limits ? foldTalk(memory.talk, Math.min(tokens, limits.talkTokens), limits.summarize) : wholeTalk(memory.talk),
  );
  const diff = texts.diff && fit(texts.diff.length + 20, room - SEAM_TOKENS, (limit) => diffSection(texts.diff, limit));
  room -= tokensIn(diff);
  const others = take("Other files", 1, clipped(repositoryMap(material.files.filter((path) => !touched.has(path)))));

  const own = paragraphs(attached, head, talk, others, files, diff, gates, foot);
  const sent = tokensIn(shared) + tokensIn(own);
  const full = sent - tokensIn(talk) + tokensIn(section("What has been said", wholeTalk(memory.talk)));
  const system = paragraphs(
    TEAM_PROMPT,
    section("The repository's own instructions", material.conventions),
    o.persona,
    ownerNotes(material),
  );
  return { prompt: { system, shared, own, hasSibling: false, scope: "" }, records, tokens: { sent, full } };
}

/** In an empty project, the gates that the owner has named have not run yet. */
function gatesText({ gates: run }: Brief, { gates }: Material): string {
  if (run && run.results.length > 0) return runText(run);
  return gates.length > 0
    ? `These must pass: ${gates.map(({ command }) => `\`${command}\``).join(", ")}`
    : "There are none yet.";
}

function checksText({ guarded = [] }: Brief, purpose: Purpose): string {
  if (purpose === "guard") return guardedText(guarded);
  const lines = guarded.map(({ path, reason }) => `${path}: ${reason}`);
  return lines.length > 0 ? `Changes to checks that the repository already had:\n${bullets(lines)}` : "";
}

function memorySections({ memory, evidence, member }: Turn): string {
  const requirements = requirementsOf(memory);
  const unmet = evidence.filter(({ result, evidence: seen }) => result === "fail" || (result !== "pass" && seen));
  return paragraphs(
    section("Decisions", bullets(memory.decisions.map(({ id, by, text }) => `${id} (${by}): ${text}`))),
    section("Requirements", (memory.plan.length > 0 || member.role === "qa") && numbered(requirements)),
    section("Priorities", prioritiesText(memory)),
    section(
      "Open findings",
      bullets([
        ...memory.findings.map((finding) => `${finding.id} (${finding.by}): ${findingText(finding)}`),
        ...unmet.map((entry) => `Requirement ${entry.criterion} (qa): ${entry.result}: ${entry.evidence}`),
      ]),
    ),
  );
}

function prioritiesText({ plan, priorities }: Memory): string {
  let last = 0;
  const spans = new Map(
    plan.map(({ title, acceptance_criteria: { length } }) => {
      last += length;
      return [title, length === 1 ? `requirement ${last}` : `requirements ${last - length + 1} to ${last}`];
    }),
  );
  return bullets(priorities.map((title) => `${title} (${spans.get(title)})`));
}
