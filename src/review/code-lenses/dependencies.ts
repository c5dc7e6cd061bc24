import { posix } from "node:path";
import { foldersOf } from "../../repo/paths.ts";
import type { Remark } from "../../workflow/review-schemas.ts";
import type { Level } from "../../workflow/vocabulary.ts";
import { type DiffFile, type DiffLine, linesOf } from "../diff.ts";
import { matcherOf } from "../globs.ts";
import { type Declared, readManifest } from "./manifests.ts";

const ODD_SOURCE =
  /:\/\/|^(git|github|gitlab|bitbucket|file|link|npm):|\b(git|github)\s*(=|:)|^=>|^[\w-]+\/[\w.-]+(#.*)?$/;
const ODD_DOWNLOAD = /^\s*"?(resolved|tarball)"?:? "?(http:|git[+:])/;

/** Undefined when the change touches no manifest and no lockfile's sources. */
export function checkDependencies(
  files: readonly DiffFile[],
  repository: readonly string[],
  allowlist: readonly string[] | undefined,
): Remark[] | undefined {
  const changed = new Set(files.map(({ path }) => path));
  const present = new Set(repository);
  const isAllowed = allowlist ? matcherOf(allowlist.map((glob) => `/${glob.toLowerCase()}`)) : () => true;
  const checks = files.flatMap((file) => {
    const manifest = file.status === "deleted" ? undefined : readManifest(file);
    if (!manifest) return [];
    const side = (sign: string) => manifest.declared.filter(({ line }) => line.sign === sign);
    const specsOf = (sign: string) => new Map(side(sign).map(({ name, spec }) => [name, spec]));
    const [before, after] = [specsOf("-"), specsOf("+")];
    const edited = side("+").filter(({ name, spec }) => before.get(name) !== spec);
    const remarks = edited.flatMap((entry) => {
      const problems = problemsOf(entry, !before.has(entry.name), isAllowed(entry.name.toLowerCase()));
      const message = `\`${entry.name}\` ${problems.map(([, text]) => text).join(". It ")}.`;
      return problems[0] ? remark(file, entry.line, problems[0][0], message) : [];
    });
    const lockfile = [...foldersOf(file.path).sort((a, b) => b.length - a.length), ""]
      .flatMap((folder) => manifest.lockfiles.map((name) => posix.join(folder, name)))
      .find((path) => changed.has(path) || present.has(path));
    const moved = edited.length > 0 || before.keys().some((name) => !after.has(name));
    const stale = `The dependencies in ${file.path} change, and this lockfile does not. Install, and commit the result.`;
    if (moved && lockfile && !changed.has(lockfile))
      remarks.push(remark({ path: lockfile }, undefined, "medium", stale));
    return [remarks];
  });
  const found = checks.flat();
  const lockfiles = files.filter(({ path }) => /(^|\/)(package-lock\.json|yarn\.lock|pnpm-lock\.yaml)$/.test(path));
  const downloads = lockfiles.flatMap((file) => {
    const line = linesOf(file, "+").find(({ text }) => ODD_DOWNLOAD.test(text));
    return line ? remark(file, line, "medium", "The lockfile now fetches a package from git or over plain HTTP.") : [];
  });
  return checks.length + lockfiles.length > 0 ? [...found, ...downloads] : undefined;
}

/** The most severe first. */
function problemsOf({ spec, unpinned }: Declared, isNew: boolean, allowed: boolean): [Level, string][] {
  const odd = ODD_SOURCE.test(spec);
  const problems: ([Level, string] | false)[] = [
    isNew && !allowed && ["high", "is not on the allowlist (review.allowed_dependencies)"],
    odd && ["medium", "comes from an odd source, not from the registry under its own name"],
    !odd && unpinned && ["medium", "is unpinned, so any future release will be installed"],
    isNew && ["low", "is a new dependency"],
  ];
  return problems.filter((problem) => problem !== false);
}

function remark({ path }: { path: string }, at: DiffLine | undefined, severity: Level, message: string): Remark {
  return { lens: "dependencies", path, line: at?.line, quote: at?.text.trim().slice(0, 200) ?? "", severity, message };
}
