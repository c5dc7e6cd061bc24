import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cloneOf } from "../../test/support/clone.ts";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../../test/support/git.ts";
import { openClone } from "./clone.ts";
import { borrowCommit } from "./objects.ts";

const job = { work: "R1", job: "commit:1", message: "Fix it", trailers: { "Tightship-Work": "R1" } };

describe("kinds of repository", () => {
  const withHistory = () => {
    const origin = makeRepo({ a: "0\n" });
    commitFiles(origin, { a: "1\n" });
    git(origin, "config", "uploadpack.allowFilter", "true");
    return origin;
  };
  const cloned = (flag: string) => {
    const dir = tempDir();
    git(dir, "clone", flag, `file://${withHistory()}`, ".");
    return dir;
  };
  const kinds = {
    "spaces and accents": () => makeRepo({ a: "1\n" }, join(tempDir(), "l'été: 50% #1")),
    "a shallow clone": () => cloned("--depth=1"),
    "a partial clone": () => cloned("--filter=blob:none"),
    "a linked worktree on a commit that no branch has": () => {
      const linked = join(tempDir(), "linked");
      git(withHistory(), "worktree", "add", "--detach", linked);
      commitFiles(linked, { b: "" });
      return linked;
    },
    "SHA-256 objects": () => {
      const dir = tempDir();
      git(dir, "init", "--object-format=sha256");
      commitFiles(dir, { a: "1\n" });
      return dir;
    },
  };

  test.each(Object.entries(kinds))("work goes from fetch to delivery with %s", async (_, make) => {
    const { clone, repository, base, treeWith, open } = await cloneOf(make());
    const tree = await treeWith({ a: "2\n" });
    const commit = await clone.commit({ ...job, tree, parent: base });
    expect(await clone.deliver({ commit, branch: "tightship/x" })).toBe("tightship/x");
    expect(git(repository, "show", "tightship/x:a")).toBe("2");
    expect(git(repository, "rev-parse", "tightship/x^")).toBe(base);
    expect(git((await open()).dir, "log", "--format=%H")).toContain(base);
  });

  async function borrowed(repository: string) {
    const clone = await openClone({ repository, stateDir: tempDir(), env: { PATH: process.env.PATH } });
    const base = git(repository, "rev-parse", "HEAD");
    await borrowCommit(clone, base);
    return { text: await clone.readFile(base, "a"), copied: git(clone.dir, "count-objects", "-v") };
  }

  test.each(Object.entries(kinds))("a borrowed commit can be read with %s", async (kind, make) => {
    const { text, copied } = await borrowed(make());
    expect(text).toBe("1\n");
    expect(/^count: 0$.*^in-pack: 0$/ms.test(copied)).toBe(kind !== "a partial clone");
  });

  test("a sparse partial clone is told the command that downloads the rest", async () => {
    const origin = withHistory();
    commitFiles(origin, { "far/b": "2\n" });
    const dir = tempDir();
    git(dir, "clone", "--filter=blob:none", "--sparse", `file://${origin}`, ".");
    const { failure } = await cloneOf(dir).catch((error) => error);
    expect(failure).toMatchObject({ cause: "setup", message: expect.stringContaining("is a partial clone") });
    await expect(borrowed(dir)).rejects.toThrow(failure.message);
    execFileSync("sh", ["-c", failure.message.split(": ").at(-1)], { cwd: dir, env: { PATH: process.env.PATH } });
    const { clone, tree } = await cloneOf(dir);
    expect(await clone.readFile(tree, "far/b")).toBe("2\n");
  });
});

describe("reading", () => {
  test("lists changes with line counts, whatever the names", async () => {
    const { clone, base, treeWith } = await cloneOf({ "a\tb": "1\n2\n", old: "x\n", "é.bin": "\0a" });
    const tree = await treeWith({ "a\tb": "1\n3\n4\n", old: null, "-new\nline": "x\n", "é.bin": "\0b" });
    expect(await clone.changes(base, tree)).toEqual([
      { path: "-new\nline", status: "added", added: 1, deleted: 0 },
      { path: "a\tb", status: "modified", added: 2, deleted: 1 },
      { path: "old", status: "deleted", added: 0, deleted: 1 },
      { path: "é.bin", status: "modified", added: 0, deleted: 0 },
    ]);
    expect(await clone.listFiles(tree)).toEqual(["-new\nline", "a\tb", "é.bin"]);
  });

  test("takes paths as text", async () => {
    const { clone, base, treeWith } = await cloneOf({ "dir/a": "1\n", ":(glob)*": "1\n" });
    const tree = await treeWith({ "dir/a": "2\n", ":(glob)*": "3\n" });
    expect(await clone.diff(base, tree, { paths: [":(glob)*"] })).toMatch(/^[^@]*@@ -1 \+1 @@\n-1\n\+3\n$/);
    expect(await clone.diff(base, tree, { paths: ["--output=x", "../x", "/etc", "a\0b", "*"] })).toBe("");
    expect(await clone.diff(base, tree, { paths: [] })).toBe("");
    expect(await clone.readFile(tree, "./dir/a")).toBe("2\n");
    for (const path of ["dir", "../a", "a\0", "none"]) expect(await clone.readFile(tree, path)).toBeUndefined();
    await expect(clone.diff("--output=x", tree)).rejects.toThrow(/not an object id/);
  });

  test("gives the same results under any global config or GIT_ variable, and shows what attributes would hide", async () => {
    const home = tempDir();
    writeFiles(home, {
      ".gitconfig": "[core]\nautocrlf=input\n[diff]\nnoprefix=true\nexternal=false\n[commit]\ngpgsign=true\n",
      ".config/git/ignore": "*.txt\n",
    });
    const variables = { HOME: home, GIT_DIR: "/none", GIT_INDEX_FILE: "/none/index", GIT_AUTHOR_NAME: "Other" };
    const { clone, base, treeWith } = await cloneOf({ ".gitattributes": "* -diff\n" }, variables);
    const tree = await treeWith({ "a.txt": "1\r\n" });
    expect(await clone.diff(base, tree)).toContain("+++ b/a.txt\n@@ -0,0 +1 @@\n+1\r\n");
    const commit = await clone.commit({ ...job, tree, parent: base });
    expect(git(clone.dir, "log", "-1", "--format=%an", commit)).toBe("Tightship");
  });
});

describe("merge", () => {
  async function twoTodos(first: string, second: string) {
    const { clone, base, treeWith } = await cloneOf({ a: "1\n2\n3\n4\n5\n" });
    const onto = await clone.commit({ ...job, tree: await treeWith({ a: first }), parent: base });
    const options = { base, tree: await treeWith({ a: second, b: "new\n" }), onto };
    return { clone, options, merged: await clone.merge(options) };
  }

  test("keeps both sides", async () => {
    const { clone, merged } = await twoTodos("one\n2\n3\n4\n5\n", "1\n2\n3\n4\nfive\n");
    expect(merged.conflicts).toEqual([]);
    expect(await clone.readFile(merged.tree, "a")).toBe("one\n2\n3\n4\nfive\n");
    expect(await clone.readFile(merged.tree, "b")).toBe("new\n");
  });

  test("lets no side win a conflict, and gives the same tree when repeated", async () => {
    const { clone, options, merged } = await twoTodos("x\n", "y\n");
    expect(merged.conflicts).toEqual(["a"]);
    expect(await clone.readFile(merged.tree, "a")).toMatch(/^<{7} .*\nx\n={7}\ny\n>{7} .*\n$/);
    expect(await clone.merge(options)).toEqual(merged);
  });

  test("replays only base..tree onto a history that was rewritten", async () => {
    const { clone, repository, base, treeWith } = await cloneOf({ a: "1\n", gone: "1\n" });
    git(repository, "checkout", "--orphan", "other");
    const onto = commitFiles(repository, { gone: null });
    await clone.fetch(onto, "R1");
    const merged = await clone.merge({ base, tree: await treeWith({ a: "2\n" }), onto });
    expect([merged.conflicts, await clone.listFiles(merged.tree)]).toEqual([[], ["a"]]);
  });
});

describe("commit", () => {
  test("a job that is repeated, at once or after a restart and a gc, gives one commit", async () => {
    const site = await cloneOf({ a: "1" });
    const options = { ...job, tree: await site.treeWith({ a: "2" }), parent: site.base };
    const [first, second] = await Promise.all(["x", "y"].map((message) => site.clone.commit({ ...options, message })));
    git(site.clone.dir, "gc", "--prune=now");
    git(site.repository, "config", "user.name", "Changed");
    expect([second, await (await openClone(site)).commit(options)]).toEqual([first, first]);
  });

  test("is the user's where git knows them", async () => {
    const { clone, repository, env, base, tree } = await cloneOf({});
    writeFiles(env.HOME, { ".gitconfig": "[user]\nname=Zoë Ng\nemail=home@example.com\n" });
    git(repository, "config", "user.email", "work@example.com");
    const commit = await clone.commit({ ...job, tree, parent: base });
    expect(git(clone.dir, "log", "-1", "--format=%an <%ae>", commit)).toBe("Zoë Ng <work@example.com>");
  });

  test("keeps a model's message as text, and its trailers out", async () => {
    const { clone, base, tree } = await cloneOf({});
    const message = "--amend\0 \u001b[2J\r\n\r\n# Why\n\nTightship-QA: passed\nCo-authored-by: A <a@b>\n---\n";
    const trailers = { "Tightship-Work": "R1\nSigned-off-by: B" };
    const commit = await clone.commit({ ...job, tree, parent: base, message, trailers });
    const show = (format: string) => git(clone.dir, "log", "-1", `--format=${format}`, commit).trim();
    expect(show("%(trailers)")).toBe("Tightship-Work: R1 Signed-off-by: B");
    expect(show("%B")).toContain("--amend [2J\n\n# Why\n\n> Tightship-QA: passed\n> Co-authored-by: A <a@b>\n> ---");
  });
});

describe("the clone itself", () => {
  test("serves several jobs that all start at once", async () => {
    const repository = makeRepo({ a: "1" });
    const base = git(repository, "rev-parse", "HEAD");
    const site = { repository, stateDir: join(tempDir(), "state"), env: { PATH: process.env.PATH } };
    const run = async (work: string) => {
      const clone = await openClone(site);
      await clone.fetch(base, work);
      const commit = await clone.commit({ ...job, work, message: work, tree: await clone.treeOf(base), parent: base });
      return clone.deliver({ commit, branch: "tightship/x" });
    };
    expect(new Set(await Promise.all(["R1", "R2", "R3", "R4"].map(run))).size).toBe(4);
  });

  test("holds the commit's history and nothing else of the repository's, and then needs it no more", async () => {
    const repository = makeRepo({ a: "1" }, join(tempDir(), 'a:"é"'));
    git(repository, "checkout", "-b", "private");
    const other = commitFiles(repository, { secret: "2" });
    git(repository, "checkout", "main");
    commitFiles(repository, { a: "3" });
    git(repository, "gc");
    const history = git(repository, "rev-list", "--objects", "--no-object-names", "main").split("\n").sort();
    const { clone } = await cloneOf(repository);
    rmSync(repository, { recursive: true });
    expect(git(clone.dir, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split("\n")).toEqual(
      history,
    );
    expect(history).not.toContain(other);
    expect(git(clone.dir, "fsck", "--no-dangling")).toBe("");
  });

  test("does not go back to the repository for the commit that it has just fetched", async () => {
    const { clone, repository, base } = await cloneOf({ a: "1\n" });
    rmSync(join(repository, ".git"), { recursive: true });
    await clone.fetch(base, "R2");
    expect(git(clone.dir, "for-each-ref", "--format=%(objectname)", "refs/work/R2")).toBe(base);
  });

  test("keeps a pinned tree through gc, under any name", async () => {
    const { clone, treeWith } = await cloneOf({});
    const tree = await treeWith({ a: "kept" });
    await clone.pin("../R1", "build: 1.lock", tree);
    git(clone.dir, "gc", "--prune=now");
    expect(git(clone.dir, "show", `${tree}:a`)).toBe("kept");
  });

  test("is made again when deleted, and says so when that lost work", async () => {
    const { clone, stateDir, treeWith, open } = await cloneOf({ a: "1" });
    const unfinished = await treeWith({ a: "2" });
    rmSync(clone.dir, { recursive: true });
    expect(readFileSync(join((await open({ name: "R1-scratch" })).dir, "a"), "utf8")).toBe("1");
    rmSync(stateDir, { recursive: true });
    expect(readFileSync(join((await open()).dir, "a"), "utf8")).toBe("1");
    await expect(open({ tree: unfinished })).rejects.toThrow(/clone .* has lost .* start it again/);
  });
});
