import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Contents by path. `null` deletes the file. */
export type Files = Record<string, string | Uint8Array | null>;

/** An empty folder that is removed when the running test ends. */
export function tempDir(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "tightship-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Runs git with none of the machine's config, and returns its output without the last newline. */
export function git(dir: string, ...args: string[]): string {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.com",
  };
  return execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).replace(/\n$/, "");
}

export function writeFiles(dir: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(dir, path);
    if (content === null) {
      rmSync(file, { recursive: true });
    } else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }
}

/** Commits everything in the checkout, ignored files too but no machine state, and returns the commit. */
export function commitFiles(dir: string, files: Files, message = "Change files"): string {
  writeFiles(dir, files);
  git(dir, "add", "--all", "--force", "--", ".", ":(exclude,glob)**/.teams_runtime/**");
  git(dir, "commit", "--quiet", "--allow-empty", "--message", message);
  return git(dir, "rev-parse", "HEAD");
}

/** The folder of a new repository, on `main`, with one commit of `files` and no `user.name`. */
export function makeRepo(files: Files = {}, dir = tempDir()): string {
  mkdirSync(dir, { recursive: true });
  git(dir, "init", "--quiet", "--initial-branch=main", "--template=");
  commitFiles(dir, files, "Start");
  return dir;
}
