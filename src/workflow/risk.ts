import type { FileChange } from "./evidence.ts";
import { LEVELS, type Level } from "./vocabulary.ts";

/** A diff at or past either figure has at least that risk, whatever the planner thought. */
const THRESHOLDS = [
  { risk: "high", lines: 600, unplannedFiles: 8 },
  { risk: "medium", lines: 150, unplannedFiles: 2 },
] as const;

export function isLockfile(path: string): boolean {
  return /(^|\/)([^/]+\.lockb?|[^/]+-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.sum)$/.test(path);
}

export function riskOfDiff(planned: { risk: Level; files: readonly string[] }, changes: readonly FileChange[]): Level {
  const written = changes.filter((change) => !isLockfile(change.path));
  const lines = written.reduce((sum, change) => sum + change.added + change.deleted, 0);
  // A new file, such as a test, is expected. Rewriting a file that the plan did not foresee is not.
  const strays = written.filter((change) => change.status !== "added" && !planned.files.includes(change.path)).length;
  const seen = THRESHOLDS.find((limit) => lines >= limit.lines || strays >= limit.unplannedFiles)?.risk ?? "low";
  return LEVELS.indexOf(seen) > LEVELS.indexOf(planned.risk) ? seen : planned.risk;
}
