import { firstLine, records, tryGit } from "./git.ts";
import { inStore } from "./objects.ts";
import type { Readable } from "./review-tree.ts";
import { indexIn } from "./worktree-folders.ts";

const MOST_BYTES = 32 * 1024 * 1024;

interface SearchOptions {
  worktree: Readable;
  /** A file or folder, or "" for all. */
  under: string;
  timeoutMs: number;
  signal: AbortSignal;
}

/** The paths in the worktree's newest snapshot. */
export async function listSnapshot(options: SearchOptions): Promise<string[]> {
  const { stdout, stderr, exitCode, truncated } = await onSnapshot(["ls-files", "-z"], options);
  if (exitCode !== 0 && !truncated) throw new Error(firstLine(stderr));
  return records(stdout);
}

/** Lines of the newest snapshot's text files that match, as `path:line:text`. `complete` is false past `maxBytes`. */
export async function searchSnapshot(
  options: SearchOptions & { pattern: string; maxBytes: number },
): Promise<{ lines: string[]; complete: boolean }> {
  const grep = (...pattern: string[]) => onSnapshot(["grep", "--cached", "-I", "-n", ...pattern], options);
  // The prefix lets `$` match before a CRLF.
  let found = await grep("-P", "-e", `(*ANYCRLF)${options.pattern}`);
  if (found.stderr.includes("USE_LIBPCRE")) found = await grep("-E", "-e", options.pattern);
  const { stdout, stderr, exitCode, truncated } = found;
  if (!truncated && exitCode === null) throw new Error("The search took too long. Use a simpler pattern.");
  if (!truncated && exitCode !== 0 && exitCode !== 1) throw new Error(firstLine(stderr).replace("(*ANYCRLF)", ""));
  return { lines: stdout.split(/\r?\n/).filter(Boolean), complete: !truncated };
}

/** Reads the runtime's own index and objects, so no ignored file, link or FIFO in the worktree is ever opened. */
function onSnapshot(args: string[], options: SearchOptions & { maxBytes?: number }) {
  const { worktree, under, timeoutMs, signal, maxBytes = MOST_BYTES } = options;
  const { clone, dir, notes } = worktree;
  const variables = {
    LC_ALL: "C.UTF-8",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_WORK_TREE: dir,
    GIT_INDEX_FILE: indexIn(notes),
  };
  const config = { "core.quotePath": "false" };
  return tryGit(
    [...args, "--", under || "."],
    inStore(clone, { cwd: dir, config, variables, timeoutMs, signal, maxBytes }),
  );
}
