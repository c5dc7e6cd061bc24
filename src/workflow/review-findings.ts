import type { Memory, Remark, Ruling } from "./review-schemas.ts";
import { LEVELS, type Level } from "./vocabulary.ts";

/** They cost nothing, and state facts, so the arbiter is never asked about them. */
export const CODE_LENSES = ["secrets", "changelog", "dependencies"];

export const NO_MEMORY: Memory = { seen: [], open: [], resolved: [] };

/** From 0 for `low`. A dismissed remark has -1. */
export function rank(severity: Ruling["severity"]): number {
  return LEVELS.indexOf(severity as Level);
}

export function weight(remark: Remark): number {
  return rank(remark.ruling?.severity ?? remark.severity);
}

export function isOverruled(remark: Remark): boolean {
  return weight(remark) < rank(remark.severity);
}

function saySameThing(a: Remark, b: Remark): boolean {
  const [ours, theirs] = [a, b].map(({ message }) => new Set(message.toLowerCase().match(/[\p{L}\p{N}_]+/gu)));
  const all = new Set([...(ours ?? []), ...(theirs ?? [])]).size;
  return a.message === b.message || ((ours?.size ?? 0) + (theirs?.size ?? 0) - all) / all >= 0.6;
}

/** Across two versions of a change, in which line numbers mean nothing. */
export function isSameProblem(a: Remark, b: Remark): boolean {
  if (a.path !== b.path) return false;
  if (a.quote !== "" && a.quote === b.quote) return true;
  return CODE_LENSES.includes(a.lens) ? a.message === b.message : saySameThing(a, b);
}

/** One group for each line, and for each problem that has no line. Within a group, the weightiest comes first. */
function groupRemarks(remarks: readonly Remark[]): [Remark, ...Remark[]][] {
  const places = new Map<string, [Remark, ...Remark[]][]>();
  for (const remark of remarks.toSorted((a, b) => weight(b) - weight(a))) {
    const place = JSON.stringify([remark.path, remark.line, remark.oldLine]);
    const groups = places.get(place) ?? [];
    const group = (remark.line ?? remark.oldLine) ? groups[0] : groups.find(([first]) => isSameProblem(first, remark));
    if (group) group.push(remark);
    else places.set(place, [...groups, [remark]]);
  }
  return [...places.values()].flat();
}

/** The places that the arbiter has still to judge: a lens calls them serious, or lenses differ on how serious. */
export function disputes(remarks: readonly Remark[]): Remark[][] {
  return groupRemarks(remarks.filter(({ lens }) => !CODE_LENSES.includes(lens))).filter(
    (group) =>
      group.some(({ judged }) => !judged) &&
      group.some(
        ({ severity, lens }) => severity === "high" || (severity !== group[0].severity && lens !== group[0].lens),
      ),
  );
}

/** The findings that stand, most severe first. A second remark on a line is dropped only if it repeats the first. */
export function mergeRemarks(remarks: readonly Remark[]) {
  return groupRemarks(remarks.filter((remark) => weight(remark) >= 0))
    .map((group) => {
      const [first] = group;
      const distinct = group.filter(
        (remark, index) => !group.slice(0, index).some((said) => saySameThing(said, remark)),
      );
      return {
        path: first.path,
        line: first.line ?? null,
        old_line: first.oldLine ?? null,
        severity: LEVELS[weight(first)] ?? first.severity,
        message: distinct.map(({ message }) => message).join("\n"),
        quote: first.quote,
        lenses: [...new Set(group.map(({ lens }) => lens))],
        /** The arbiter's reason, where it ruled. */
        ruling: first.ruling?.reason ?? null,
      };
    })
    .sort(
      (a, b) =>
        rank(b.severity) - rank(a.severity) || a.path.localeCompare(b.path, "en") || (a.line ?? 0) - (b.line ?? 0),
    );
}
