import type { Remark } from "../../workflow/squad/memory.ts";
import { fit, tokensIn } from "./fit.ts";

const GIST_CHARACTERS = 140;
const FIRST_CHARACTERS = 700;
/** The rest of the room is for each agent's newest turn, which is what the next agent acts on. */
const OLDER_SHARE = 0.3;

interface Entry {
  id: string;
  remark: Remark;
}

export function entriesOf(talk: readonly Remark[]): Entry[] {
  return talk.map((remark, index) => ({ id: `t${index + 1}`, remark }));
}

function heading({ id, remark: { speaker, round, outcome } }: Entry): string {
  return `[${id}] ${speaker}, round ${round}, ${outcome}:`;
}

/** The runtime's own remark comes first, so that shortening the turn does not lose it. */
function body({ refusals, summary }: Remark): string {
  return refusals.length > 0 ? `(Undone by the runtime: ${refusals.join("; ")}.) ${summary}` : summary;
}

export function wholeTurn(entry: Entry): string {
  return `${heading(entry)} ${body(entry.remark)}`;
}

export function wholeTalk(talk: readonly Remark[]): string {
  return entriesOf(talk).map(wholeTurn).join("\n");
}

function opening(entry: Entry, characters: number): string {
  const text = body(entry.remark);
  if (text.length <= characters) return wholeTurn(entry);
  const start = text.slice(0, characters);
  const space = start.lastIndexOf(" ");
  return `${heading(entry)} ${(space > characters / 2 ? start.slice(0, space) : start).toWellFormed()} […]`;
}

function gist(entry: Entry): string {
  const sentence = body(entry.remark).search(/(?<=.{20}[.!?])\s|\n/);
  return opening(entry, sentence < 0 ? GIST_CHARACTERS : Math.min(sentence + 1, GIST_CHARACTERS)).replace(/\s+/g, " ");
}

/**
 * The transcript within `tokens`, with no model call: the opening sentence of older turns, and as much as fits of each
 * agent's newest one.
 */
export function foldTalk(talk: readonly Remark[], tokens: number, summarize: boolean): string {
  const whole = wholeTalk(talk);
  if (whole.length <= tokens * 12 && tokensIn(whole) <= tokens) return whole;
  const entries = entriesOf(talk);
  const newest = new Set(new Map(entries.map((entry) => [entry.remark.speaker, entry])).values());
  const older = entries.filter((entry) => !newest.has(entry));
  const lines = new Map<Entry, string>();
  const note = `Turns t1 to t${talk.length}. Some are shortened or left out.`;
  let room = tokens - tokensIn(note);
  if (room < 0) return "";

  // The first turn set the direction, and after it the latest matter most.
  let spare = summarize ? room * OLDER_SHARE : 0;
  for (const entry of [...older.slice(0, 1), ...older.slice(1).reverse()]) {
    const line =
      entry === entries[0] ? fit(FIRST_CHARACTERS, spare / 2, (limit) => opening(entry, limit)) : gist(entry);
    const size = tokensIn(line) + 1;
    if (size > spare) break;
    lines.set(entry, line);
    spare -= size;
    room -= size;
  }
  // Shortest first, so that what a short turn leaves goes to the long ones.
  const sharing = [...newest].sort((a, b) => body(a.remark).length - body(b.remark).length);
  for (const [index, entry] of sharing.entries()) {
    const share = Math.floor(room / (sharing.length - index)) - 1;
    const line = fit(body(entry.remark).length + 20, share, (characters) => opening(entry, characters));
    lines.set(entry, line);
    room -= tokensIn(line) + 1;
  }
  return [note, ...entries.flatMap((entry) => lines.get(entry) || [])].join("\n");
}
