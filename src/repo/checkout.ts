import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Env } from "../config/env.ts";
import { UsageError } from "../errors.ts";
import { firstLine, type GitOptions, gitFailure, records, tryGit } from "./git.ts";

/** In the user's repository their own config applies: it says who they are, what is ignored and how lines end. */
export function asUser(cwd: string, env: Env): GitOptions {
  return {
    cwd,
    env,
    config: { "protocol.version": "2" },
    variables: { HOME: env.HOME, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME, GIT_CONFIG_NOSYSTEM: "0" },
  };
}

/** The top folder of the checkout that holds `folder`. */
export async function findRepository(folder: string, env: Env): Promise<string | undefined> {
  if (!existsSync(folder)) return undefined;
  const { exitCode, stdout, stderr } = await tryGit(["rev-parse", "--show-toplevel"], asUser(folder, env));
  if (exitCode === 0) return stdout.slice(0, -1);
  if (stderr.includes("not a git repository (or any")) return undefined;
  const advice = /git config --global --add safe\.directory .*/.exec(stderr)?.[0];
  const next = advice ? `If you trust it, run: ${advice}` : "Run from a checkout in which `git status` works.";
  throw new UsageError(`Cannot use the repository at ${folder}: ${firstLine(stderr)}. ${next}`);
}

export async function isTracked(file: string, env: Env): Promise<boolean> {
  const folder = dirname(file);
  if (!existsSync(folder)) return false;
  const args = ["ls-files", "-z", "--", `:(literal,icase)${basename(file)}`];
  const { exitCode, stdout, stderr } = await tryGit(args, asUser(folder, env));
  // An unreadable repository is an error, since "not tracked" means "trusted".
  if (exitCode !== 0 && (await findRepository(folder, env))) throw gitFailure(args, folder, stderr);
  return stdout !== "";
}

interface Checkout {
  head: string;
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  /** Something is staged, modified or untracked. */
  dirty: boolean;
}

export async function inspectCheckout(repository: string, env: Env): Promise<Checkout> {
  const args = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
  const { exitCode, stdout, stderr } = await tryGit(
    // Looking inside a submodule would run its filters.
    [...args, "--untracked-files=normal", "--ignore-submodules=dirty"],
    await withoutFilters(repository, env),
  );
  if (exitCode !== 0) {
    throw new UsageError(`Cannot read the repository at ${repository}: ${firstLine(stderr)}. Check \`git status\`.`);
  }
  const lines = records(stdout);
  const header = (name: string) => lines.find((line) => line.startsWith(`# branch.${name} `))?.split(" ")[2];
  const head = header("oid");
  if (head === undefined || head === "(initial)") {
    throw new UsageError(`${repository} has no commits yet. Make one: git add -A && git commit -m "First commit"`);
  }
  const branch = header("head");
  return { head, branch: branch === "(detached)" ? undefined : branch, dirty: lines.some((line) => line[0] !== "#") };
}

/** For commands that read or write the user's files. Git has no switch for filters, so each is emptied by name. */
export async function withoutFilters(repository: string, env: Env): Promise<GitOptions> {
  const options = asUser(repository, env);
  const keys = [...(await readConfig(repository, env, "^filter\\.")).keys()];
  return { ...options, config: Object.fromEntries(keys.map((key) => [key, ""])) };
}

export async function readConfig(repository: string, env: Env, keys: string): Promise<Map<string, string>> {
  const { stdout } = await tryGit(["config", "-z", "--get-regexp", keys], asUser(repository, env));
  return new Map(
    records(stdout).map((record) => {
      const [key = "", ...value] = record.split("\n");
      return [key, value.join("\n")];
    }),
  );
}
