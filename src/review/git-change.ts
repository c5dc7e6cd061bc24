import { mkdtempDisposable } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { asUser, inspectCheckout, withoutFilters } from "../repo/checkout.ts";
import { openClone } from "../repo/clone.ts";
import { asRecords, git, records, tryGit } from "../repo/git.ts";

export interface GitChange {
  title: string;
  diff: string;
  /** The commits' messages. */
  description: string;
  base: string;
  /** A commit of the user's or, for uncommitted work, a tree of the runtime's clone. */
  head: string;
  /** The same for every later version of this change. */
  subject: string;
}

export interface Checkout {
  repository: string;
  workspace: Workspace;
  env: Env;
}

const TRUNKS = ["origin/HEAD", "main", "master", "origin/main", "origin/master", "trunk", "develop"];
const INSTALLED = /(^|\/)(node_modules|__pycache__|\.venv)\//;

/** Git's answer, or undefined if it has none. */
export async function askGit({ repository, env }: Checkout, ...args: string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(args, asUser(repository, env));
  return exitCode === 0 ? stdout : undefined;
}

export async function findCommit(checkout: Checkout, name: string): Promise<string | undefined> {
  return (await askGit(checkout, "rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`))?.trim();
}

/** What `HEAD` adds to `BASE`, as a pull request would show it. `BASE` alone means `BASE..HEAD`. */
export async function readRange(checkout: Checkout, range: string): Promise<GitChange> {
  const [from = "", to = "", ...more] = range.trim().split(/\.{2,3}/);
  const [start, head] = await Promise.all([from, to].map((name) => findCommit(checkout, name || "HEAD")));
  if (!start || !head || more.length > 0) {
    const wrong = more.length > 0 ? range : start ? to : from;
    throw new UsageError(`${wrong} is no commit here. Give a range such as main..HEAD, or a file with --diff FILE.`);
  }
  const base = (await askGit(checkout, "merge-base", start, head))?.trim();
  if (!base && (await askGit(checkout, "rev-parse", "--is-shallow-repository"))?.trim() === "true") {
    throw new UsageError(`This shallow clone lacks the commit where ${range} forks. Run: git fetch --unshallow`);
  }
  const ends = [base ?? start, head];
  const options = { ...asUser(checkout.repository, checkout.env), config: { "log.showSignature": "false" } };
  const [diff, log, branch = ""] = await Promise.all([
    git(["diff-tree", "-r", "-p", "-M", "--no-ext-diff", ...ends, "--"], options),
    git(["log", "--reverse", "--no-merges", "--format=%H%n%B", ends.join(".."), "--"], options),
    askGit(checkout, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", to || "HEAD"),
  ]);
  const name = branch.startsWith("refs/") ? branch.trim() : log.slice(0, log.indexOf("\n"));
  return {
    title: `${from || "HEAD"}..${to || "HEAD"}`,
    diff,
    description: log.replace(/^[0-9a-f]{40,}\n/gm, "").trim(),
    ...{ base: base ?? start, head, subject: `${ends[0]} ${name}` },
  };
}

/** Uncommitted work if there is any, and otherwise the current branch against the repository's main one. */
export async function readCurrent(checkout: Checkout, work: string): Promise<GitChange> {
  const { head, branch } = await inspectCheckout(checkout.repository, checkout.env);
  const uncommitted = await readUncommitted(checkout, head, work);
  if (uncommitted?.diff) return uncommitted;
  for (const trunk of TRUNKS) {
    if (await findCommit(checkout, trunk)) return readRange(checkout, `${trunk}..${branch ?? "HEAD"}`);
  }
  throw new UsageError("Nothing is uncommitted, and no branch is called main or master. Give a range: BASE..HEAD");
}

/** The user's own settings decide what is ignored and how lines end. Their index and objects are never written. */
async function readUncommitted(checkout: Checkout, base: string, work: string): Promise<GitChange | undefined> {
  const { repository, workspace, env } = checkout;
  const user = await withoutFilters(repository, env);
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"];
  const ours = `${relative(repository, workspace.root)}/`;
  const isStray = (path: string) => path.endsWith("/") || path.startsWith(ours) || INSTALLED.test(path);
  const paths = records(await git(["status", ...flags], user))
    .filter((entry) => !(entry.startsWith("??") && isStray(entry.slice(3))))
    .map((entry) => entry.slice(3));
  if (paths.length === 0) return undefined;

  const clone = await openClone({ repository, stateDir: workspace.stateDir, env });
  await clone.fetch(base, work);
  await using folder = await mkdtempDisposable(join(workspace.stateDir, "index-"));
  const elsewhere = { GIT_INDEX_FILE: join(folder.path, "index"), GIT_OBJECT_DIRECTORY: join(clone.dir, "objects") };
  const options = {
    ...user,
    config: { ...user.config, "core.splitIndex": "false", "core.safecrlf": "false", "index.sparse": "false" },
    variables: { ...user.variables, ...elsewhere },
  };
  await git(["read-tree", base], options);
  await git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
    ...options,
    input: asRecords(paths),
  });
  const head = (await git(["write-tree"], options)).trim();
  await clone.pin(work, "reviewed", head);
  const diff = await clone.diff(base, head);
  return { title: "uncommitted work", diff, description: "", base, head, subject: `${base} uncommitted` };
}
