import { plural } from "../plural.ts";
import type { Squad } from "../workflow/squad/state.ts";
import { indent, plain } from "./text.ts";

export type SquadView = ReturnType<typeof viewSquad>;

export function viewSquad({ profile, folder, round, rounds, memory, votes, tuning }: Squad) {
  const total = (size: "sent" | "full") => memory.talk.reduce((sum, { tokens }) => sum + tokens[size], 0);
  return {
    ...{ profile: profile.name, project: folder, round, rounds, quality_gates: profile.qualityGates },
    agents: profile.members.map(({ name, type }) => ({
      ...{ name, type },
      passed: votes.some(({ by, agrees }) => by === name && agrees),
    })),
    priorities: memory.priorities,
    decisions: memory.decisions,
    transcript: memory.talk.map(({ round, speaker, purpose, outcome, summary, files, refusals }, index) => ({
      ...{ id: `t${index + 1}`, round, speaker, purpose, outcome, summary, files, refusals },
    })),
    /** Estimates of each turn's brief, counted once, although every call of the turn sends it. */
    tokens: { sent: total("sent"), full_history: total("full"), saved: total("full") - total("sent") },
    /** These keys replace the config's. */
    progress_display: tuning.display,
  };
}

export function savingText({ tokens: { sent, full_history, saved } }: SquadView): string {
  const number = (value: number) => value.toLocaleString("en");
  if (saved <= 0) return `about ${number(sent)} in briefs, and none saved: the whole history fitted`;
  const share = Math.round((saved / full_history) * 100);
  return `about ${number(saved)} saved (${share}%): briefs held ${number(sent)}, against ${number(full_history)} with the whole history`;
}

/** The rows that a squad adds to the account of how work ended. */
export function squadRows(squad: SquadView, goesOn: boolean): string[][] {
  const { round, rounds, transcript, project } = squad;
  return [
    ["Project", `${plain(project)}${goesOn ? " (run the next commands there)" : ""}`],
    ["Rounds", `${round} of ${rounds}, ${plural(transcript.length, "turn")}`],
    ...(transcript.length > 0 ? [["Tokens", savingText(squad)]] : []),
  ];
}

export function decisionsText({ decisions }: SquadView): string {
  const lines = decisions.map(({ id, by, round, text }) => `${id} (${by}, round ${round}) ${text}`);
  return lines.length > 0 ? `Decisions\n${indent(lines.join("\n"))}` : "";
}
