import type { Remark } from "../workflow/review-schemas.ts";
import type { DiffFile, DiffLine } from "./diff.ts";

/** A shorter fragment could be part of any line by chance. */
const SHORTEST_FRAGMENT = 8;

const tidy = (text: string) => text.replace(/\s+/g, " ").trim();

/**
 * Finds the line that a quote means. Added lines are preferred to unchanged ones, and those to removed ones.
 * A quote that fits several equally gets no line, since a wrong line is worse than none.
 */
export function anchor(file: DiffFile | undefined, quote: string): Pick<Remark, "line" | "oldLine"> {
  const bare = quote.replace(/^`+([^`]+)`+$/, "$1");
  const readings = [quote, bare, bare.replace(/^[ \t]*[+-]/gm, "")].map((text) =>
    text.split("\n").map(tidy).filter(Boolean),
  );
  const signs = /^\s*-/.test(quote) ? ["-", "+", " "] : ["+", " ", "-"];
  const sides = file ? sidesOf(file) : [];
  for (const partial of [false, true]) {
    for (const wanted of readings) {
      if (wanted.length === 0 || (partial && wanted.join("").length < SHORTEST_FRAGMENT)) continue;
      const fits = (text: string | undefined, part: string) => (partial ? text?.includes(part) : text === part);
      const found = sides.flatMap((side) =>
        side.flatMap((_, at) => {
          if (!wanted.every((part, offset) => fits(side[at + offset]?.text, part))) return [];
          const run = side.slice(at, at + wanted.length).map(({ line }) => line);
          return run.find(({ sign }) => sign !== " ") ?? run.slice(0, 1);
        }),
      );
      const sign = signs.find((preferred) => found.some((line) => line.sign === preferred));
      if (sign) return onlyPlace(found.filter((line) => line.sign === sign));
    }
  }
  return {};
}

const known = new WeakMap<DiffFile, { line: DiffLine; text: string }[][]>();

/** Each hunk as the new file has it and as the old one had it, without blank lines. */
function sidesOf(file: DiffFile) {
  const sides =
    known.get(file) ??
    ["-", "+"].flatMap((other) =>
      file.hunks.map(({ lines }) =>
        lines.flatMap((line) =>
          line.sign === other || line.text.trim() === "" ? [] : { line, text: tidy(line.text) },
        ),
      ),
    );
  known.set(file, sides);
  return sides;
}

function onlyPlace(lines: readonly DiffLine[]): Pick<Remark, "line" | "oldLine"> {
  const [first] = lines;
  if (!first || lines.some(({ line, oldLine }) => line !== first.line || (!line && oldLine !== first.oldLine)))
    return {};
  return first.line === undefined ? { oldLine: first.oldLine } : { line: first.line };
}
