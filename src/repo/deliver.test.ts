import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cloneOf } from "../../test/support/clone.ts";
import { commitFiles, type Files, git, tempDir, writeFiles } from "../../test/support/git.ts";

const branch = "tightship/fix";

async function ready(files: Files = {}, change: Files = { a: "2\n" }) {
  const site = await cloneOf({ a: "1\n", ...files });
  const commitOn = async (parent: string, job: string, edits: Files) =>
    site.clone.commit({ work: "R1", job, tree: await site.treeWith(edits), parent, message: job, trailers: {} });
  return { ...site, commitOn, commit: await commitOn(site.base, "first", change) };
}

/** Returns the file that any of the hooks would create. */
function addHooks(repository: string): string {
  const ran = join(tempDir(), "ran");
  for (const hook of ["reference-transaction", "post-merge", "post-index-change", "post-checkout", "pre-auto-gc"]) {
    writeFiles(repository, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${ran}\n` });
    chmodSync(join(repository, ".git/hooks", hook), 0o755);
  }
  return ran;
}

describe("deliver", () => {
  test("adds objects and one branch to a dirty repository, and changes nothing else", async () => {
    const { clone, repository, base, commit } = await ready({ b: "1\n" });
    writeFiles(repository, { a: "stashed\n" });
    git(repository, "stash");
    writeFiles(repository, { a: "staged\n", untracked: "" });
    git(repository, "add", "a");
    writeFiles(repository, { b: "modified\n", ".git/FETCH_HEAD": "mine\n" });
    const ran = addHooks(repository);
    const state = () =>
      readdirSync(repository, { recursive: true, encoding: "utf8" })
        .filter((path) => !/^\.git\/objects|tightship/.test(path) && statSync(join(repository, path)).isFile())
        .map((path) => [path, statSync(join(repository, path)).ctimeMs]);
    const before = state();

    await clone.fetch(base, "R2");
    expect(await clone.deliver({ commit, branch })).toBe(branch);
    expect(state()).toEqual(before);
    expect(existsSync(ran)).toBe(false);
    expect(git(repository, "rev-parse", branch)).toBe(commit);
  });

  test("fast-forwards, and is harmless to repeat even once the branch is checked out and built on", async () => {
    const { clone, repository, commit, commitOn } = await ready();
    const second = await commitOn(commit, "second", { a: "3\n" });
    for (const each of [commit, second, commit]) expect(await clone.deliver({ commit: each, branch })).toBe(branch);
    git(repository, "checkout", branch);
    const theirs = commitFiles(repository, { b: "" });
    expect(await clone.deliver({ commit: second, branch })).toBe(branch);
    expect(git(repository, "for-each-ref", "--format=%(objectname)", "refs/heads/tightship")).toBe(theirs);
  });

  test.for([
    ["is large", () => {}, randomBytes(2 << 20).toString("base64")],
    ["meets a checkout with no commit", (dir) => git(dir, "checkout", "--orphan", "empty"), "2\n"],
    [
      "builds on history that the user has since thrown away",
      (dir) => {
        git(dir, "checkout", "--orphan", "fresh");
        git(dir, "rm", "-rf", ".");
        commitFiles(dir, { other: "" });
        git(dir, "branch", "-D", "main");
        git(dir, "reflog", "expire", "--expire=now", "--all");
        git(dir, "gc", "--prune=now");
      },
      "2\n",
    ],
  ])("a change that %s arrives whole", async ([, prepare, a]) => {
    const { clone, repository, commit } = await ready({ kept: "from the base\n" }, { a });
    prepare(repository);
    expect(await clone.deliver({ commit, branch })).toBe(branch);
    expect(git(repository, "rev-parse", branch)).toBe(commit);
    git(repository, "fsck", "--full", "--strict");
    expect(git(repository, "show", `${branch}:kept`)).toBe("from the base");
  });

  const obstacles = {
    "is checked out": (dir: string) => git(dir, "checkout", "-b", branch),
    "is checked out in another worktree": (dir: string) => git(dir, "worktree", "add", "-b", branch, tempDir()),
    "has moved elsewhere": (dir: string) => git(dir, "branch", branch, commitFiles(dir, { b: "" })),
    "is a folder of branches": (dir: string) => git(dir, "branch", `${branch}/mine`),
    "is another name for main": (dir: string) => git(dir, "symbolic-ref", `refs/heads/${branch}`, "refs/heads/main"),
    "was left locked": (dir: string) => writeFiles(dir, { [`.git/refs/heads/${branch}.lock`]: "" }),
  };

  test.each(Object.entries(obstacles))("takes the next name when the branch %s", async (_, arrange) => {
    const { clone, repository, commit } = await ready();
    arrange(repository);
    const before = git(repository, "for-each-ref").split("\n");
    expect(await clone.deliver({ commit, branch })).toBe(`${branch}-2`);
    expect(await clone.deliver({ commit, branch })).toBe(`${branch}-2`);
    const after = git(repository, "for-each-ref").split("\n");
    expect(after.filter((line) => !before.includes(line))).toEqual([`${commit} commit\trefs/heads/${branch}-2`]);
  });

  test("finds a name beside a branch called tightship", async () => {
    const { clone, repository, commit } = await ready();
    git(repository, "branch", "tightship");
    expect(await clone.deliver({ commit, branch })).toBe("tightship-fix");
  });

  test("refuses a name that is no branch name", async () => {
    const { clone, commit } = await ready();
    for (const name of ["-f", "a:b", "../tags/x", "a*"]) {
      await expect(clone.deliver({ commit, branch: name })).rejects.toThrow(/not a branch name/);
    }
  });
});

describe("mergeIntoCheckout", () => {
  test("fast-forwards a clean checkout, without its hooks or merge settings, and may be repeated", async () => {
    const { clone, repository, commit } = await ready();
    git(repository, "config", "branch.main.mergeOptions", "--squash");
    git(repository, "config", "merge.verifySignatures", "true");
    const ran = addHooks(repository);
    expect(await clone.mergeIntoCheckout({ commit, branch: "main" })).toEqual({ merged: true });
    expect([existsSync(ran), readFileSync(join(repository, "a"), "utf8")]).toEqual([false, "2\n"]);
    expect([git(repository, "rev-parse", "HEAD"), git(repository, "status", "--short")]).toEqual([commit, ""]);
    writeFiles(repository, { a: "edited since" });
    expect(await clone.mergeIntoCheckout({ commit, branch: "main" })).toEqual({ merged: true });
  });

  test.each([
    ["uncommitted changes", (dir: string) => writeFiles(dir, { a: "mine" })],
    ["no longer on main", (dir: string) => git(dir, "checkout", "-b", "other")],
    ["has new commits", (dir: string) => commitFiles(dir, { b: "" })],
    ["would be overwritten", (dir: string) => writeFiles(dir, { ".git/info/exclude": "new\n", new: "mine" })],
    ["new needs a git filter", (dir: string) => writeFiles(dir, { ".git/info/attributes": "new filter=lfs\n" })],
  ])("leaves the checkout alone and says why: %s", async (reason, arrange) => {
    const { clone, repository, commit } = await ready({}, { new: "ours" });
    arrange(repository);
    const state = () => git(repository, "status", "--porcelain=v2", "--branch", "--ignored");
    const before = state();
    const outcome = await clone.mergeIntoCheckout({ commit, branch: "main" });
    expect(outcome).toEqual({ merged: false, reason: expect.stringContaining(reason) });
    expect(state()).toBe(before);
  });
});
