import type { Line } from "./outline.ts";

/** Lines as a tree. A decorator or attribute is the first child of what it annotates. */
type Nesting = ReadonlyMap<Line | undefined, readonly Line[]>;

const table = /parametrize|\.each\b|^for\b/;

export const isAnnotation = ({ code }: Line) => /^(@|#\[|\[[A-Z]\w*[(\]])/.test(code) && !/\bfn\s/.test(code);

export function nest(lines: readonly Line[]): Nesting {
  const children = new Map<Line | undefined, Line[]>([[undefined, []]]);
  for (const line of lines) {
    const siblings = children.get(line.parent) ?? children.get(undefined) ?? [];
    const waits = (other: Line) => isAnnotation(other) && other.parent === line.parent;
    const annotations = isAnnotation(line) ? [] : siblings.splice(siblings.findLastIndex((other) => !waits(other)) + 1);
    children.set(line, annotations);
    siblings.push(line);
  }
  return children;
}

/** The lines of `after` that are those of `before`, in the same order and the same blocks. Undefined if one is gone. */
export function align(before: Nesting, after: Nesting): Set<Line> | undefined {
  const kept: Line[] = [];
  // The earliest line that holds all of an old one is always a right choice, so no line is tried twice.
  function holds(old: Line | undefined, now: Line | undefined): boolean {
    const wanted = before.get(old) ?? [];
    const start = kept.length;
    let found = 0;
    for (const line of after.get(now) ?? []) {
      const next = wanted[found];
      if (!next) break;
      if (!isSameOrLonger(next, line) || !holds(next, line)) continue;
      kept.push(line);
      found++;
    }
    if (found < wanted.length) kept.length = start;
    return found === wanted.length;
  }
  return holds(undefined, undefined) ? new Set(kept) : undefined;
}

/** Adding a case may raise a count of planned assertions, or lengthen a table that stands on one line. */
function isSameOrLonger(old: Line, now: Line): boolean {
  if (old.isQuoted !== now.isQuoted || !old.parent !== !now.parent) return false;
  const [before, after] = [old.text, now.text];
  if (before === after) return true;
  const planned = (text: string) => Number(/^\w+\.(?:plan|assertions)\((\d+)\)$/.exec(text)?.[1]);
  if (planned(after) > planned(before)) return true;
  if (after.length <= before.length || !table.test(before)) return false;
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  return before[shared] === "]" && after[shared] === "," && after.endsWith(before.slice(shared));
}
