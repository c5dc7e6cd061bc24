import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cloneOf } from "../../test/support/clone.ts";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../../test/support/git.ts";
import { pruneClone } from "./prune.ts";
import { keepSpare } from "./spares.ts";
import type { Worktree } from "./worktree.ts";
import { foldersFor, removeWorktrees, workWithWorktrees } from "./worktree-folders.ts";

const read = (dir: string, path: string) => readFileSync(join(dir, path), "utf8");
const contents = (dir: string) => readdirSync(dir, { recursive: true }).sort();
const changed = async (worktree: Worktree) =>
  (await worktree.clone.changes(worktree.base, await worktree.snapshot())).map(({ path }) => path);

describe("snapshot", () => {
  test("changes no byte or mode of a file that was only touched, whatever .gitattributes says", async () => {
    const files = { crlf: "a\r\nb\r\n", mixed: "a\r\nb\n", bom: "\uFEFFa", "id.c": "$Id$\n", run: "" };
    const repository = makeRepo(files);
    chmodSync(join(repository, "run"), 0o755);
    commitFiles(repository, {});
    writeFiles(repository, { ".gitattributes": "* text eol=crlf ident\n" });
    git(repository, "add", ".gitattributes");
    git(repository, "commit", "-m", "Add attributes");
    const { clone, tree, open } = await cloneOf(repository);
    const worktree = await open();
    for (const [path, text] of Object.entries(files)) {
      expect(read(worktree.dir, path)).toBe(text);
      utimesSync(join(worktree.dir, path), 5, 5);
    }
    expect(await worktree.snapshot()).toBe(tree);
    writeFiles(worktree.dir, { mixed: "a\r\nc\n", run: "edited" });
    const edited = await worktree.snapshot();
    expect(await clone.readFile(edited, "mixed")).toBe("a\r\nc\n");
    expect((await clone.entries(edited)).get("run")?.mode).toBe("100755");
  });

  test("sees an edit of the same size in the same second", async () => {
    const { clone, open } = await cloneOf({ a: "0" });
    const worktree = await open();
    for (const text of "1234") {
      writeFiles(worktree.dir, { a: text });
      expect(await clone.readFile(await worktree.snapshot(), "a")).toBe(text);
    }
  });

  test("follows files that become folders or links, and the reverse", async () => {
    const { clone, tree, open } = await cloneOf({ file: "1", "folder/a": "1", "moved/a": "1" });
    const worktree = await open();
    writeFiles(worktree.dir, { file: null, "file/a": "2", "folder/": null, folder: "2" });
    renameSync(join(worktree.dir, "moved"), join(worktree.dir, "target"));
    symlinkSync("target", join(worktree.dir, "moved"));
    expect(await clone.listFiles(await worktree.snapshot())).toEqual(["file/a", "folder", "moved", "target/a"]);
    await worktree.restore(tree);
    expect(contents(worktree.dir)).toEqual([".git", "file", "folder", "folder/a", "moved", "moved/a"]);
  });

  test("takes edits of tracked files that are ignored, and planned files beside them", async () => {
    const { open } = await cloneOf({ ".gitignore": "lib/\n.env\n", "lib/a.js": "1" });
    const worktree = await open({ planned: ["./lib/b.js", ".env", "../outside"] });
    writeFiles(worktree.dir, { "lib/a.js": "2", "lib/b.js": "", "lib/junk.js": "", ".env": "" });
    expect(await changed(worktree)).toEqual(["lib/a.js", "lib/b.js"]);
  });

  test("lets go of files that the agent tells git to ignore later", async () => {
    const worktree = await (await cloneOf({})).open();
    writeFiles(worktree.dir, { "dist/a.js": "" });
    await worktree.snapshot();
    writeFiles(worktree.dir, { ".gitignore": "dist\n" });
    expect(await changed(worktree)).toEqual([".gitignore"]);
  });

  test("leaves out litter and known by-products, and keeps real files beside them", async () => {
    const { open } = await cloneOf({ "report.txt": "old", "a.js": "1" });
    const worktree = await open({ byProducts: ["out/log.txt", "report.txt", "wanted"], planned: ["wanted"] });
    const litter = ["node_modules/x/i.js", "p/__pycache__/a.pyc", "target/CACHEDIR.TAG", "target/debug/a"];
    const real = ["a.js", "out/README.md", "test/fixtures/node_modules/x.js", "wanted"];
    const paths = [...litter, ...real, "out/log.txt", "report.txt"];
    writeFiles(worktree.dir, Object.fromEntries(paths.map((path) => [path, "new"])));
    expect(await changed(worktree)).toEqual(real);
  });

  test("keeps new files under a name that this repository tracks, such as node_modules", async () => {
    const worktree = await (await cloneOf({ "test/resolve/node_modules/a.js": "" })).open();
    writeFiles(worktree.dir, { "test/resolve/node_modules/b.js": "", "node_modules/c.js": "" });
    expect(await changed(worktree)).toEqual(["test/resolve/node_modules/b.js"]);
  });

  test("takes the files of nested repositories, with or without commits", async () => {
    const worktree = await (await cloneOf({})).open();
    makeRepo({ "a.js": "" }, join(worktree.dir, "one"));
    writeFiles(worktree.dir, { "one/two/b.js": "" });
    git(join(worktree.dir, "one/two"), "init");
    expect(await changed(worktree)).toEqual(["one/a.js", "one/two/b.js"]);
  });

  test("takes the files of a nested repository that stands where a file was", async () => {
    const worktree = await (await cloneOf({ one: "1" })).open();
    writeFiles(worktree.dir, { one: null });
    makeRepo({ "a.js": "" }, join(worktree.dir, "one"));
    expect(await changed(worktree)).toEqual(["one", "one/a.js"]);
  });

  test("is not misled by an agent's commits, config, index flags or damage to .git", async () => {
    const { base, open } = await cloneOf({ a: "1", b: "1" });
    const worktree = await open();
    const ran = join(tempDir(), "ran");
    commitFiles(worktree.dir, { a: "2" });
    git(worktree.dir, "update-index", "--assume-unchanged", "b");
    git(worktree.dir, "config", "core.fsmonitor", `touch ${ran}`);
    git(worktree.dir, "config", "filter.x.clean", `touch ${ran}`);
    writeFiles(worktree.dir, { b: "2", ".gitattributes": "* filter=x\n", ".git": "gitdir: /none" });
    expect(await changed(worktree)).toEqual([".gitattributes", "a", "b"]);

    await worktree.restore(await worktree.snapshot());
    expect(git(worktree.dir, "rev-parse", "HEAD")).toBe(base);
    expect(git(worktree.dir, "diff", "HEAD", "--name-only")).toBe(".gitattributes\na\nb");
    expect(existsSync(ran)).toBe(false);
  });
});

describe("open", () => {
  test("gives exactly the tree, whatever was left behind", async () => {
    const { tree, open } = await cloneOf({ ".gitignore": "*.log\n", "src/a": "1", "lib/b": "1" });
    const { dir, notes } = await open();
    const outside = tempDir();
    writeFiles(dir, { "src/a": "2", "x.log": "", "src/.git/hidden.js": "", "new/deep/c": "", lib: null });
    mkdirSync(join(dir, "empty"));
    chmodSync(join(dir, "new/deep"), 0o555);
    symlinkSync(outside, join(dir, "lib"));
    writeFiles(notes, { "index.lock": "" });

    expect(await (await open()).snapshot()).toBe(tree);
    expect(contents(dir)).toEqual([".git", ".gitignore", "lib", "lib/b", "src", "src/a"]);
    expect([read(dir, "src/a"), contents(outside)]).toEqual(["1", []]);
  });

  test("removes a stray whose name is not UTF-8, and names a tracked folder that cannot be searched for one", async () => {
    const inLatin1 = (dir: string, path: string) => Buffer.concat([Buffer.from(dir), Buffer.from(path, "latin1")]);
    const { repository, open } = await cloneOf({ ".gitignore": "*.log\n" });
    writeFileSync(inLatin1((await open()).dir, "/é.log"), "");
    expect(contents((await open()).dir)).toEqual([".git", ".gitignore"]);

    mkdirSync(inLatin1(repository, "/café"));
    writeFileSync(inLatin1(repository, "/café/menu"), "");
    commitFiles(repository, {});
    const worktree = await (await cloneOf(repository)).open();
    await expect(worktree.clean()).rejects.toThrow(/caf\uFFFD\/ is not UTF-8. Rename it/);
  });

  test("starts afresh from a damaged index, and takes a commit for its tree", async () => {
    const { base, tree, open } = await cloneOf({ a: "1" });
    writeFiles((await open()).notes, { index: "damaged" });
    expect(await (await open({ tree: base })).snapshot()).toBe(tree);
  });

  test("removes the worktrees of one work only", async () => {
    const { stateDir, env, open } = await cloneOf({});
    const worktrees = await Promise.all(["R1-0", "R1-qa", "R12-0", "R1-2-0"].map((name) => open({ name })));
    await removeWorktrees({ stateDir, work: "R1", env });
    expect(worktrees.map(({ dir }) => existsSync(dir))).toEqual([false, false, true, true]);
  });
});

describe("a large checkout", () => {
  const many = Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`src/file-${n}.js`, `${n}`]));
  const inode = (dir: string) => statSync(join(dir, "src/file-9.js")).ino;

  test("serves the next work, which sees nothing that the last one left", async () => {
    const { repository, stateDir, env, tree, open } = await cloneOf({ ...many, ".gitignore": "*.log\n" });
    writeFiles(repository, { ".env.test": "A=1" });
    const first = await open({ copy: [".env.test"] });
    const fresh = contents(first.dir).filter((path) => path !== ".env.test");
    const before = { inode: inode(first.dir), mode: statSync(join(first.dir, "src")).mode };
    writeFiles(first.dir, { "src/file-1.js": "x", "src/file-2.js": null, "new.js": "" });
    await first.snapshot();
    writeFiles(first.dir, { "src/file-3.js": "x", "x.log": "", "src/.git/x": "", "node_modules/x": "" });
    await first.setOutputs(["node_modules"]);
    chmodSync(join(first.dir, "src"), 0o777);
    await removeWorktrees({ stateDir, work: "R1", env });
    expect(contents(stateDir).filter((path) => /R1-build|\.env\.test|node_modules/.test(path))).toEqual([]);

    const [second, third] = await Promise.all(["R2-1", "R2-2"].map((name) => open({ name })));
    expect([inode(second.dir), inode(third.dir)]).toContain(before.inode);
    for (const { dir, snapshot, outputs } of [second, third]) {
      expect([contents(dir), outputs(), await snapshot()]).toEqual([fresh, [], tree]);
      expect([read(dir, "src/file-1.js"), read(dir, "src/file-3.js")]).toEqual(["1", "3"]);
      expect(statSync(join(dir, "src")).mode).toBe(before.mode);
    }
  });

  test("passes on no permission or hard link, even one that git's index has taken for normal", async () => {
    const { stateDir, env, open } = await cloneOf(many);
    const { dir, notes } = await open();
    const paths = [1, 2, 3, 4].map((n) => `src/file-${n}.js`);
    const facts = (dir: string) => paths.map((path) => statSync(join(dir, path))).map((s) => [s.mode, s.nlink]);
    const fresh = facts(dir);
    chmodSync(join(dir, paths[0]), 0o400);
    chmodSync(join(dir, paths[1]), 0o655);
    linkSync(join(dir, paths[2]), join(tempDir(), "outside"));
    // Git compares whole seconds, so this is its index after such changes in the second of the checkout.
    execFileSync("git", ["update-index", "--refresh"], {
      cwd: dir,
      env: { ...env, GIT_INDEX_FILE: join(notes, "index") },
    });
    const before = inode(dir);
    await removeWorktrees({ stateDir, work: "R1", env });

    const next = await open({ name: "R2-1" });
    expect([inode(next.dir), facts(next.dir)]).toEqual([before, fresh]);
  });

  test("leaves nothing behind when its removal was cut off after the move", async () => {
    const { clone, stateDir, env, open } = await cloneOf(many);
    await (await open()).setOutputs(["dist/a.js"]);
    await keepSpare(clone, foldersFor(stateDir, "R1-build"));
    expect(await workWithWorktrees(stateDir)).toEqual(["R1"]);
    await removeWorktrees({ stateDir, work: "R1", env });
    expect(contents(stateDir).filter((path) => path.includes("R1-build"))).toEqual([]);
  });

  test("is kept four times at most, survives the loss of its index, and expires", async () => {
    const { stateDir, env, tree, open } = await cloneOf(many);
    const spares = join(stateDir, "spares");
    await Promise.all([1, 2, 3, 4, 5].map((slot) => open({ name: `R1-${slot}` })));
    await removeWorktrees({ stateDir, work: "R1", env });
    expect([readdirSync(spares).length, readdirSync(join(stateDir, "worktrees"))]).toEqual([4, []]);

    for (const name of readdirSync(spares)) writeFiles(join(spares, name), { index: null, "files/src/file-1.js": "x" });
    const worktree = await open({ name: "R2-1" });
    expect([read(worktree.dir, "src/file-1.js"), await worktree.snapshot()]).toEqual(["1", tree]);

    const [old = "", ...recent] = readdirSync(spares);
    utimesSync(join(spares, old), 5, 5);
    await pruneClone({ stateDir, env, keepDays: 30, isExpired: () => false });
    expect([recent.length, readdirSync(spares)]).toEqual([2, recent]);
  });
});

describe("sandbox.copy", () => {
  const copy = [".env.test", "config/", "missing"];

  test("brings the user's files, keeps them out of snapshots, and undoes an agent's edits", async () => {
    const { repository, open } = await cloneOf({ "config/app.json": "committed" });
    writeFiles(repository, { ".env.test": "A=1", "config/local.json": "1", "config/app.json": "uncommitted" });
    const worktree = await open({ copy });
    const files = () => [".env.test", "config/local.json", "config/app.json"].map((path) => read(worktree.dir, path));
    expect(files()).toEqual(["A=1", "1", "committed"]);
    writeFiles(worktree.dir, { ".env.test": "A=2", "config/new.json": "" });
    expect(await changed(worktree)).toEqual(["config/new.json"]);
    writeFiles(repository, { "config/local.json": "2" });
    await open({ copy });
    expect(files()).toEqual(["A=1", "2", "committed"]);
  });

  test("writes nothing through a link that an agent made", async () => {
    const { repository, open } = await cloneOf({});
    writeFiles(repository, { "config/local.json": "1" });
    const worktree = await open({ copy });
    const outside = tempDir();
    writeFiles(worktree.dir, { config: null });
    symlinkSync(outside, join(worktree.dir, "config"));
    await worktree.clean(["config"]);
    await worktree.restore(await worktree.snapshot());
    expect(contents(outside)).toEqual([]);
  });
});

test("a submodule holds its recorded commit's files, and its gitlink survives whatever an agent does", async () => {
  const repository = makeRepo({ a: "1" });
  const inner = makeRepo({ "lib.js": "recorded" }, join(repository, "deps/lib"));
  commitFiles(repository, {});
  commitFiles(inner, { "lib.js": "newer" });
  const { tree, open } = await cloneOf(repository);
  const worktree = await open();
  expect(read(worktree.dir, "deps/lib/lib.js")).toBe("recorded");

  commitFiles(makeRepo({}, join(worktree.dir, "deps/lib")), { "lib.js": "patched", "extra.js": "" });
  writeFiles(worktree.dir, { a: "2" });
  expect(await changed(worktree)).toEqual(["a"]);
  await worktree.restore(tree);
  expect([contents(join(worktree.dir, "deps/lib")), read(worktree.dir, "deps/lib/lib.js")]).toEqual([
    ["lib.js"],
    "recorded",
  ]);
  writeFiles(worktree.dir, { deps: null });
  expect(await changed(worktree)).toEqual([]);
});
