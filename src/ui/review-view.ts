import type { Review } from "../workflow/review.ts";
import { groupRemarks, isOverruled, mergeRemarks } from "../workflow/review-findings.ts";
import { filesOf, memoryOf, missingOf } from "../workflow/review-outcome.ts";
import { LEVELS } from "../workflow/vocabulary.ts";
import { plural } from "./text.ts";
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
      dissent: groupRemarks(open.filter(isOverruled)).flatMap((group) =>
        mergeRemarks(group.map(({ ruling: _, ...remark }) => remark)).map((finding) => ({
          ...finding,
          ruled: group[0].ruling?.severity ?? finding.severity,
          ruling: group[0].ruling?.reason ?? "",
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

export function isReview(work: WorkView): work is ReviewView {
  return work.review !== undefined;
}

export function placeOf({ path, line, old_line }: FindingView): string {
  if (path === "") return "the change as a whole";
  return line ? `${path}:${line}` : old_line ? `${path}, removed line ${old_line}` : path;
}

/** Such as "1 high, 2 low". */
export function countBySeverity(findings: readonly FindingView[]): string {
  const counts = LEVELS.map((level) => [findings.filter(({ severity }) => severity === level).length, level] as const);
  return counts
    .flatMap(([count, level]) => (count > 0 ? `${count} ${level}` : []))
    .reverse()
    .join(", ");
}

/** The files that no model saw, or saw only in part, under each reason. */
export function gapsOf({ files }: ReviewDetails): [reason: string, paths: string[]][] {
  const gaps = new Map<string, string[]>();
  for (const { path, reviewed, reason } of files) {
    if (!reviewed) (gaps.get(reason) ?? gaps.set(reason, []).get(reason))?.push(path);
  }
  return [...gaps];
}

export function coverageOf({ files }: ReviewDetails): string {
  const reviewed = files.filter((file) => file.reviewed);
  const notes = [...new Set(reviewed.map(({ reason }) => reason))].filter(Boolean);
  const counts = notes.map((note) => `${reviewed.filter(({ reason }) => reason === note).length} ${note}`).join("; ");
  return `${reviewed.length} of ${plural(files.length, "file")} reviewed${counts && ` (${counts})`}`;
}
