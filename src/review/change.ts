import { isFromRepository } from "../config/trust.ts";
import { CONVENTION_FILES, joinConventions } from "../context/conventions.ts";
import { UsageError } from "../errors.ts";
import { isTracked } from "../repo/checkout.ts";
import { records } from "../repo/git.ts";
import { askGit, type Checkout, findCommit, type GitChange, readCurrent, readRange } from "./git-change.ts";
import { lensPaths, readLensFile } from "./lens-files.ts";
import { parseDiff } from "./parse-diff.ts";
import { messagesOfPatches } from "./patch-series.ts";
import type { PanelInput } from "./plan.ts";
import { MAX_DIFF_BYTES, type PullSource, type Source } from "./source.ts";

/** A change to review, whichever source it came from. */
export type Change = Pick<PanelInput, "files" | "description" | "conventions" | "repository" | "lensFiles"> & {
  title: string;
  subject?: string;
  /** The changed code, if this machine has it. */
  code?: Pick<GitChange, "base" | "head">;
};

/** `checkout.repository` may be any folder, unless the source is git. */
export async function readChange(source: Source, checkout: Checkout, work: string): Promise<Change> {
  if (source.type === "pull") return readPull(source, checkout);
  const lensFiles = lensPaths(checkout.workspace.root).map(readLensFile);
  if (source.type === "diff") {
    const [files, description] = [parseDiff(source.diff), messagesOfPatches(source.diff)];
    return { title: source.name, files, description, lensFiles, ...(await surroundings(checkout, "HEAD")) };
  }
  const { range } = source;
  const { diff, base, head, ...change } = await (range?.trim()
    ? readRange(checkout, range)
    : readCurrent(checkout, work));
  if (diff.length > MAX_DIFF_BYTES)
    throw new UsageError(`The diff is over ${MAX_DIFF_BYTES >> 20} MiB. Give a shorter range.`);
  return {
    ...change,
    files: parseDiff(diff),
    code: { base, head },
    lensFiles,
    ...(await surroundings(checkout, base)),
  };
}

async function surroundings(checkout: Checkout, commit: string) {
  const [paths = "", ...texts] = await Promise.all([
    askGit(checkout, "ls-tree", "-r", "-z", "--name-only", commit),
    ...CONVENTION_FILES.map((name) => askGit(checkout, "cat-file", "blob", `${commit}:${name}`)),
  ]);
  return { repository: records(paths), conventions: joinConventions(texts) };
}

async function readPull(source: PullSource, checkout: Checkout): Promise<Change> {
  const { pull, base } = source;
  // The checkout may be the pull request's own, so only lenses that git does not track are the owner's.
  const own = [];
  for (const file of lensPaths(checkout.workspace.root)) {
    if (!(await isFromRepository(file, (path) => isTracked(path, checkout.env)))) own.push(readLensFile(file));
  }
  const withheld = new Map(Object.entries(source.withheld));
  const head = await findCommit(checkout, pull.head);
  return {
    title: `#${pull.number} ${source.title}`,
    subject: pull.url,
    files: parseDiff(source.diff).map((file) => ({ ...file, absent: withheld.get(file.path) ?? file.absent })),
    description: `${source.title}\n\n${source.body}`.trim(),
    conventions: joinConventions(base.conventions),
    repository: base.paths,
    lensFiles: [...base.lenses, ...own],
    code: head ? { base: head, head } : undefined,
  };
}
