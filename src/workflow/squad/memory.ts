import type { Finding, Outcome } from "../results.ts";
import type { Member } from "./profile.ts";
import type { Goal, TurnReport, TurnResult } from "./results.ts";

/** `work` and `reflection` are an agent's turn in a round. The others cannot change files. */
export type Purpose = "work" | "reflection" | "guard" | "sign_off";

/** One turn in the transcript. Its id is `t` and its position, from 1. */
export interface Remark {
  round: number;
  speaker: string;
  purpose: Purpose;
  outcome: Outcome;
  summary: string;
  files: string[];
  /** What the runtime undid, in its own words. */
  refusals: string[];
  tokens: TurnResult["tokens"];
}

/** What a squad shares between turns. Only `talk` is ever shortened. */
export interface Memory {
  talk: Remark[];
  /** The pm's todos. None is ever dropped, so QA cannot be spared a requirement by leaving it out. */
  plan: Goal[];
  /** Titles from the plan, most important first. */
  priorities: string[];
  decisions: { id: string; by: string; round: number; text: string }[];
  findings: (Finding & { id: string; by: string })[];
  /** How many ids have been given out, since none is used twice. */
  ids: { D: number; F: number };
}

export function newMemory(): Memory {
  return { talk: [], plan: [], priorities: [], decisions: [], findings: [], ids: { D: 0, F: 0 } };
}

/** What QA gives evidence for. Until the pm has set criteria, that is the prompt as a whole. */
export function requirementsOf({ plan }: Pick<Memory, "plan">): string[] {
  const criteria = plan.flatMap((goal) => goal.acceptance_criteria);
  return criteria.length > 0 ? criteria : ["Everything that the prompt asks for works"];
}

/** An agent closes only what is its own, except that the pm may withdraw anyone's decision. */
export function remember(memory: Memory, member: Member, round: number, report: TurnReport): void {
  const closed = new Set(report.closes.map((id) => id.toUpperCase()));
  memory.decisions = memory.decisions.filter(
    ({ id, by }) => !(closed.has(id) && (by === member.name || member.role === "pm")),
  );
  for (const text of report.decisions) {
    if (!memory.decisions.some((known) => known.text === text))
      memory.decisions.push({ id: `D${++memory.ids.D}`, by: member.name, round, text });
  }
  memory.findings = memory.findings.filter(({ id, by }) => !(closed.has(id) && by === member.name));
  noteFindings(memory, member.name, report.findings, report.outcome === "advance");
}

/** A finding stays open until its author closes it, or gives a `complete` list that leaves it out. */
export function noteFindings(memory: Memory, by: string, findings: readonly Finding[], complete: boolean): void {
  const same = (a: Finding) => (b: Finding) => a.path === b.path && a.message === b.message;
  if (complete) memory.findings = memory.findings.filter((open) => open.by !== by || findings.some(same(open)));
  for (const finding of findings) {
    const open = memory.findings.find((other) => other.by === by && same(finding)(other));
    if (open) Object.assign(open, finding);
    else memory.findings.push({ ...finding, id: `F${++memory.ids.F}`, by });
  }
}

/** A todo with a known title replaces that todo. A reflection's list becomes the priorities. */
export function replan(memory: Memory, todos: readonly Goal[], reflecting: boolean): void {
  const known = memory.plan.map(({ title }) => title);
  const titles = [...new Set(todos.map(({ title }) => title))];
  memory.plan = [...new Map([...memory.plan, ...todos].map((goal) => [goal.title, goal])).values()];
  memory.priorities =
    reflecting && titles.length > 0
      ? titles
      : [...memory.priorities, ...titles.filter((title) => !known.includes(title))];
}
