import { posix } from "node:path";
import type { Remark } from "../../workflow/review-schemas.ts";
import type { DiffFile } from "../diff.ts";
import { isCode, isTest } from "../file-kinds.ts";

const CHANGELOG = /(^|\/)(change(log|s)|history|news|release[-_]?notes)(\.(md|markdown|rst|txt|adoc))?$/i;
const ENTRY = /(^|\/)(\.changeset|\.changes|changelog\.d|changelogs|newsfragments)\//i;
/** These write the changelog from commit messages, at release. */
const WRITER = /^\.?(release-please-|releaserc|release\.config\.|versionrc|cliff\.toml)/;

/** Undefined when the change has no product code, or the repository keeps no changelog by hand above that code. */
export function checkChangelog(
  { files, read }: { files: readonly DiffFile[]; read: readonly DiffFile[] },
  repository: readonly string[],
): Remark[] | undefined {
  const code = read.filter(({ path }) => isCode(path) && !isTest(path));
  if (code.length === 0 || repository.some((path) => WRITER.test(path))) return undefined;
  const logs = new Map(repository.filter((path) => CHANGELOG.test(path)).map((path) => [posix.dirname(path), path]));
  const nearest = (path: string): string | undefined =>
    logs.get(posix.dirname(path)) ?? (/[^/]\//.test(path) ? nearest(posix.dirname(path)) : undefined);
  const [due] = code.flatMap(({ path }) => nearest(path) ?? []);
  if (!due) return undefined;
  if (files.some(({ path, status }) => status !== "deleted" && (CHANGELOG.test(path) || ENTRY.test(path)))) return [];
  const message = "The code changes, and the changelog has no entry for it. Add one if users can see the change.";
  return [{ lens: "changelog", path: due, quote: "", severity: "low", message }];
}
