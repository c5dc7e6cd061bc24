import { plural } from "../plural.ts";
import { LEVELS } from "../workflow/vocabulary.ts";
import type { FindingView, ReviewDetails, ReviewView } from "./review-view.ts";
import type { WorkView } from "./work-view.ts";

// `list` loads this file and must start fast, so it imports none of the panel's rules.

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
