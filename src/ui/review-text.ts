import type { FindingView, ReviewDetails } from "./review-view.ts";
import { gapsOf, placeOf } from "./review-words.ts";
import { indent, oneLine } from "./text.ts";

const MAX_PATHS = 20;

/** For a terminal, which has room for every finding. */
export function reviewText(work: ReviewDetails): string {
  const { missing, dissent, resolved, notes } = work.review;
  const list = (title: string, lines: readonly string[]) => lines.length > 0 && `${title}\n${indent(lines.join("\n"))}`;
  const place = (finding: FindingView) => oneLine(placeOf(finding), 300);
  return [
    ...work.findings.map((finding) => {
      const { severity, lenses, quote, message, ruling } = finding;
      const lines = [quote && `> ${oneLine(quote, 110)}`, message, ruling && `Arbiter: ${ruling}`].filter(Boolean);
      return `${severity.toUpperCase().padEnd(6)}  ${place(finding)}  (${lenses.join(", ")})\n${indent(lines.join("\n"), "        ")}`;
    }),
    list(
      "Dissent",
      dissent.map(
        (said) =>
          `${place(said)}\n  ${said.lenses.join(", ")}, ${said.severity}: ${oneLine(said.message, 1_500)}\n  arbiter, ${said.ruled}: ${oneLine(said.ruling, 1_500)}`,
      ),
    ),
    list(
      "Resolved",
      resolved.map((finding) => `${place(finding)}: ${oneLine(finding.message, 100)}`),
    ),
    list(
      "Missing",
      missing.map(({ lens, reason }) => `${lens}: ${oneLine(reason, 300)}`),
    ),
    list(
      "Not reviewed",
      gapsOf(work).map(([reason, paths]) => {
        const more = paths.length > MAX_PATHS ? `, and ${paths.length - MAX_PATHS} more, which --json lists` : "";
        return oneLine(`${paths.slice(0, MAX_PATHS).join(", ")}${more}: ${reason}`, 4_000);
      }),
    ),
    indent(notes.join("\n"), ""),
  ]
    .filter(Boolean)
    .join("\n\n");
}
