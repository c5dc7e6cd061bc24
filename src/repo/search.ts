import { join } from "node:path";
import { runProgram } from "../sandbox/spawn.ts";
import { firstLine, records } from "./git.ts";
import type { Readable } from "./review-tree.ts";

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
  const grep = (...pattern: string[]) =>
    onSnapshot(["-c", "core.quotePath=false", "grep", "--cached", "-I", "-n", ...pattern], options);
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
  return runProgram({
    file: "git",
    args: [...args, "--", under || "."],
    cwd: worktree.dir,
    env: {
      PATH: worktree.clone.env.PATH,
      LC_ALL: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_LITERAL_PATHSPECS: "1",
      GIT_DIR: worktree.clone.dir,
      GIT_WORK_TREE: worktree.dir,
      GIT_INDEX_FILE: join(worktree.notes, "index"),
    },
    ...{ timeoutMs, signal, maxBytes },
  });
}
