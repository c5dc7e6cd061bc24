import type { Env } from "../config/env.ts";
import { diskFull } from "../errors.ts";
import { runProgram } from "../sandbox/spawn.ts";
import { JobError } from "../workflow/failure.ts";

export interface GitOptions {
  cwd: string;
  env: Env;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
  maxBytes?: number;
  encoding?: "latin1";
  /** Config that wins over every file. */
  config?: Record<string, string>;
  /** Variables to set, such as `GIT_INDEX_FILE`. Of those in `env`, git sees only PATH. */
  variables?: Env;
}

/** Git starts no program that a repository names, and nothing that outlives the command. */
const inert = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "core.alternateRefsCommand": "true",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "fetch.writeCommitGraph": "false",
  "submodule.recurse": "false",
};

/** Runs git without the machine's or the user's config, and leaves the exit code to the caller. */
export function tryGit(args: readonly string[], { env, config, variables, ...options }: GitOptions) {
  // Passed as variables, since `-c` cannot carry a key with `=` in it.
  const settings = Object.entries({ ...inert, ...config });
  return runProgram({
    file: "git",
    args,
    ...options,
    env: {
      PATH: env.PATH,
      LC_ALL: "C",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_OPTIONAL_LOCKS: "0",
      GIT_ALLOW_PROTOCOL: "file",
      GIT_NO_LAZY_FETCH: "1",
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_CONFIG_COUNT: String(settings.length),
      ...Object.fromEntries(
        settings.flatMap(([key, value], index) => [
          [`GIT_CONFIG_KEY_${index}`, key],
          [`GIT_CONFIG_VALUE_${index}`, value],
        ]),
      ),
      ...variables,
    },
  });
}

export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { exitCode, stdout, stderr, truncated } = await tryGit(args, options);
  if (exitCode === 0 && !truncated) return stdout;
  throw gitFailure(args, options.cwd, truncated ? "its output is too large" : stderr);
}

export function gitFailure(args: readonly string[], cwd: string, stderr: string): JobError {
  if (stderr.includes("No space left on device")) return new JobError("internal", diskFull(`under ${cwd}`));
  return new JobError("internal", `git ${args[0]} failed in ${cwd}: ${firstLine(stderr)}`);
}

export function firstLine(stderr: string): string {
  return (/^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? stderr.trim().split("\n")[0]) || "it was killed";
}

/** The arguments that bring objects from a local repository, and touch no tag, submodule or FETCH_HEAD. */
export function fetchArgs(source: string, refspec: string, flags: readonly string[] = []): string[] {
  const quiet = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance"];
  // Whether the repository may be trusted was settled, by the user's own config, when it was found.
  const server = "--upload-pack=git -c 'safe.directory=*' upload-pack";
  return ["fetch", ...quiet, server, ...flags, "--", source, refspec];
}

/** The records of `-z` output. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export function asRecords(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}
