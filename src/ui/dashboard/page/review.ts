import type { FindingView, ReviewDetails } from "../../review-view.ts";
import { countBySeverity, coverageOf, gapsOf, placeOf } from "../../review-words.ts";
import { type Child, h } from "./dom.ts";
import { findingRow } from "./evidence.ts";
import { empty, mark, muted, panel, prose } from "./parts.ts";

const MAX_PATHS = 20;

function row(finding: FindingView) {
  const { lenses, quote, ruling } = finding;
  return findingRow(
    { ...finding, path: placeOf(finding) },
    quote && h("pre.quote", quote),
    muted(lenses.join(", "), ruling && [" · Arbiter: ", prose(ruling)]),
  );
}

function listPanel(title: string, aside: Child, rows: Child[]): Child {
  return rows.length > 0 && panel(title, aside, h("ul.checks.inset", rows));
}

export function reviewPanels(work: ReviewDetails, running: boolean): Child {
  const { findings, review } = work;
  const gaps = [
    ...review.missing.map(({ lens, reason }) => [`The ${lens} lens is missing`, reason]),
    ...gapsOf(work).map(([reason, paths]) => [
      `${paths.slice(0, MAX_PATHS).join(", ")}${paths.length > MAX_PATHS ? `, and ${paths.length - MAX_PATHS} more` : ""}`,
      reason,
    ]),
    ...review.notes.map((note) => [note]),
  ];
  const nothing = running
    ? empty("No findings yet", "The lenses are reading.")
    : empty("No findings", `${coverageOf(work)}.`);
  return [
    listPanel("Findings", muted(countBySeverity(findings)), findings.map(row)) || panel("Findings", null, nothing),
    !running &&
      listPanel(
        "Not reviewed",
        muted(coverageOf(work)),
        gaps.map(([what, why]) =>
          h("li", mark("warn", "not reviewed"), h("div.grow", h("p", what), why && muted(why))),
        ),
      ),
    listPanel("Dissent", muted("The arbiter overruled these"), review.dissent.map(row)),
    listPanel("Resolved", muted("Since the last review"), review.resolved.map(row)),
  ];
}
