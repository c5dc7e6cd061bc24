import type { Review } from "../workflow/review.ts";
import { isOverruled, mergeRemarks } from "../workflow/review-findings.ts";
import { filesOf, memoryOf, missingOf } from "../workflow/review-outcome.ts";
import type { WorkView } from "./work-view.ts";

export type ReviewDetails = ReturnType<typeof viewReview>;
export type ReviewView = WorkView & ReviewDetails;
export type FindingView = ReviewDetails["findings"][number];

export function viewReview({ panel, pull, report }: Review) {
  const { open, resolved } = memoryOf(panel);
  const ran = panel.calls.flatMap(({ stage, lens }) => (stage === "done" ? lens : []));
  return {
    findings: mergeRemarks(open),
    files: filesOf(panel),
    review: {
      pull_request: pull ?? null,
      lenses: [...new Set([...ran, ...panel.checked])],
      missing: missingOf(panel),
      /** What a lens said, where the arbiter dismissed it or took it less seriously. */
      dissent: open.filter(isOverruled).flatMap(({ ruling, ...said }) =>
        mergeRemarks([said]).map((finding) => ({
          ...finding,
          ruled: ruling?.severity,
          ruling: ruling?.reason ?? "",
        })),
      ),
      resolved: mergeRemarks(resolved),
      notes: panel.notes,
      min_severity: report.floor,
      max_findings: report.ceiling,
      fail_on: report.failOn ?? null,
    },
  };
}
