import { createReadStream, fstatSync } from "node:fs";
import { loadSettings } from "../coordinator/settings.ts";
import { messageOf, TightshipError, UsageError } from "../errors.ts";
import { parseDiff } from "../review/parse-diff.ts";
import { MAX_DIFF_BYTES, type Source } from "../review/source.ts";
import { reviewMarkdown } from "../ui/review-markdown.ts";
import { reviewSarif } from "../ui/review-sarif.ts";
import type { ReviewView } from "../ui/review-view.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import type { Level } from "../workflow/vocabulary.ts";
import type { REVIEW_FORMATS } from "./commands/review.ts";
import { follow } from "./follow.ts";
import type { Invocation } from "./invocation.ts";
import { readStream } from "./read-text-argument.ts";

interface ReviewFlags {
  range?: string;
  diff?: string;
  pr?: string;
  post?: boolean;
  format?: (typeof REVIEW_FORMATS)[number];
  failOn?: Level;
  fresh?: boolean;
  options: RunOptions;
}

const FORMATS = {
  markdown: (work: ReviewView) => reviewMarkdown(work),
  sarif: (work: ReviewView) => JSON.stringify(reviewSarif(work), null, 2),
  json: (work: ReviewView) => JSON.stringify(work, null, 2),
};

export async function runReview(given: Invocation, flags: ReviewFlags): Promise<void> {
  const { format = given.json ? "json" : "text", failOn, fresh, options } = flags;
  if (given.json && format !== "json" && format !== "sarif")
    throw new UsageError(`Give --json or --format ${format}, not both.`);
  // As under --json, standard output holds the result alone.
  const invocation: Invocation =
    format === "text"
      ? given
      : {
          ...given,
          json: true,
          say: (text) => void process.stderr.write(`${text}\n`),
          print: (work) => void process.stdout.write(`${FORMATS[format](work as ReviewView)}\n`),
        };
  const source = await sourceOf(invocation, flags);
  await follow(invocation, { type: "review", cwd: invocation.cwd, source, failOn, fresh, options });
}

async function sourceOf(invocation: Invocation, { range, pr, post = false, ...flags }: ReviewFlags): Promise<Source> {
  const { workspace, cwd, say } = invocation;
  if (range !== undefined && (flags.diff ?? pr) !== undefined)
    throw new UsageError("Give one of a range, --diff and --pr.");
  if (pr !== undefined) {
    const { pullSource } = await import("../channels/github/review-source.ts");
    const { env } = await loadSettings(workspace, invocation.env);
    return pullSource({ reference: pr, post, cwd, workspace, env, onWait: say });
  }
  if (post) throw new UsageError("--post needs a pull request to comment on. Add --pr NUMBER.");
  const piped = range === undefined && flags.diff === undefined ? await pipedDiff(invocation) : "";
  const file = range === "-" ? range : flags.diff;
  if (file === undefined && !piped) return { type: "git", range };
  const name = file === undefined || file === "-" ? "standard input" : file;
  const diff = piped || (await readDiff(file === "-" ? process.stdin : createReadStream(name), name));
  // Text that is no diff leaves no new workspace behind.
  if (!workspace.exists) parseDiff(diff);
  return { type: "diff", name, diff };
}

function readDiff(stream: AsyncIterable<Buffer>, name: string): Promise<string> {
  const fix = "Write it with `git diff --output=FILE`. If the changed files are not UTF-8, give a range in its place.";
  return readStream(stream, name, MAX_DIFF_BYTES, fix).catch((cause) => {
    throw cause instanceof TightshipError
      ? cause
      : new UsageError(`Cannot read ${name}: ${messageOf(cause)}`, { cause });
  });
}

/** Only a shell's pipe or file counts: a program that starts this one may hold its socket open and never write. */
async function pipedDiff({ say }: Invocation): Promise<string> {
  const stdin = fstatSync(0);
  if (!stdin.isFIFO() && !stdin.isFile()) return "";
  const hint = setTimeout(
    () => say("Waiting for a diff on standard input. To review the checkout, add < /dev/null."),
    3_000,
  );
  return readDiff(process.stdin, "standard input").finally(() => clearTimeout(hint));
}
