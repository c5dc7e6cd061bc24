import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gatedWorktree } from "../../test/support/gates.ts";
import { commitFiles, makeRepo, tempDir, writeFiles } from "../../test/support/git.ts";

describe("verdicts", () => {
  test("no gate passes, with no result", async () => {
    const { gate, tree } = await gatedWorktree({}, {});
    expect(await gate()).toMatchObject({ tree, passed: true, results: [], setupFailed: false });
  });

  test.each([
    ["no-such-program", "missing"],
    ["./not-executable", "missing"],
    ["npm test", "missing"],
    ["npm run absent", "missing"],
    ["make missing", "missing"],
    ["make absent", "missing"],
    ["kill -9 $$", "killed"],
    ["make killed", "killed"],
  ])("`%s` is %s, and is not tried again", async (command, status) => {
    const files = {
      "not-executable": "",
      "package.json": '{"scripts":{"test":"no-such-program"}}',
      Makefile: "missing:\n\tno-such-program\nkilled:\n\tkill -9 $$$$\n",
    };
    const { gate, ran } = await gatedWorktree(files, { gates: [command] });
    expect(await gate()).toMatchObject({ passed: false, results: [{ status }] });
    expect(ran).toEqual([command]);
  });

  test("a gate that hangs has timed out, whatever it printed", async () => {
    const { gate } = await gatedWorktree({}, { gates: ["echo all passed; sleep 60"] });
    expect(await gate({ timeoutMs: 200 })).toMatchObject({ passed: false, results: [{ status: "timed_out" }] });
  });

  test("a gate that fails and then passes is flaky, with the failure's output", async () => {
    const mark = join(tempDir(), "mark");
    const { gate } = await gatedWorktree({}, { gates: [`test -f ${mark} || { touch ${mark}; echo race; exit 1; }`] });
    expect(await gate()).toMatchObject({
      passed: true,
      results: [{ status: "passed", flaky: true, output: "race\n" }],
    });
  });

  test("a gate cannot pass on what its own failure left behind, and keeps what earlier gates built", async () => {
    const gates = ["touch built", "cat built && { test -f mark || test -s a || { touch mark; echo x >a; exit 3; }; }"];
    const { gate, ran } = await gatedWorktree({ a: "" }, { gates });
    const { results } = await gate();
    expect(results).toMatchObject([{ status: "passed" }, { status: "failed", exitCode: 3, flaky: false }]);
    expect(ran.slice(0, 3)).toEqual([gates[0], gates[1], gates[1]]);
  });

  test("an advisory gate is reported and never red", async () => {
    const { gate } = await gatedWorktree({}, {});
    const run = await gate({ gates: [{ command: "false", advisory: true }] });
    expect(run).toMatchObject({ passed: true, results: [{ status: "failed", advisory: true }] });
  });

  test("a red gate names a submodule that the user has not checked out", async () => {
    const repository = makeRepo();
    makeRepo({ a: "" }, join(repository, "lib"));
    commitFiles(repository, {});
    writeFiles(repository, { lib: null });
    const { gate } = await gatedWorktree(repository, { gates: ["cat lib/a"] });
    expect((await gate()).results[0]?.output).toMatch(/submodules lib\. Run: git submodule update/);
  });

  test("stops when the signal fires", async () => {
    const { gate, ran } = await gatedWorktree({}, { gates: ["true"] });
    await expect(gate({ signal: AbortSignal.abort(new Error("cancelled")) })).rejects.toThrow("cancelled");
    expect(ran).toEqual([]);
  });
});

describe("exactly the tree", () => {
  test.each(["local.js", "src/.git/x", "node_modules/x", "empty"])(
    "an agent's %s cannot turn a gate green",
    async (path) => {
      const { develop, gate } = await gatedWorktree(
        { ".gitignore": "local.js", "src/a": "" },
        { gates: [`ls ${path}`] },
      );
      await develop(path === "empty" ? {} : { [path]: "" }, "mkdir empty");
      expect(await gate()).toMatchObject({ passed: false, paths: [] });
    },
  );

  test.each([
    ["chmod 600 a", "find a -perm 600 | grep a"],
    ["chmod 744 a", "find a -perm 744 | grep a"],
    ["chmod 700 src", "find src -perm 700 | grep src"],
    ["ln a b", "test a -ef b"],
  ])("what no commit holds of `%s` cannot turn a gate green", async (command, check) => {
    const { develop, gate, worktree } = await gatedWorktree({ a: "1", "src/b": "" }, { gates: [check] });
    await develop({ a: "2" }, `${command} && ${check} && touch worked`);
    await worktree.snapshot();
    expect(await gate()).toMatchObject({ passed: false, paths: expect.arrayContaining(["worked"]) });
  });

  test("one gate's fixes do not reach the next", async () => {
    const { develop, gate } = await gatedWorktree({ a: "" }, { gates: ["echo fixed > a", "grep fixed a"] });
    await develop({ a: "broken" });
    expect(await gate()).toMatchObject({ passed: false, paths: ["a"] });
  });

  test("a gate that asks git for the files sees the new ones", async () => {
    const { develop, gate } = await gatedWorktree({}, { gates: ["git ls-files | grep new && git diff --exit-code"] });
    await develop({ new: "" });
    expect((await gate()).passed).toBe(true);
  });
});

describe("by-products", () => {
  const writes = "mkdir -p out && echo $$ > out/report.txt && echo $$ >> runs.log";

  test("those seen before any change stay out of snapshots, and cost no second run later", async () => {
    const { develop, gate, worktree, clone, base, ran } = await gatedWorktree({ "runs.log": "" }, { gates: [writes] });
    expect(await gate()).toMatchObject({ paths: [], byProducts: ["out/report.txt", "runs.log"] });
    await develop({ "out/README.md": "real" }, writes);
    expect(await clone.changes(base, await worktree.snapshot())).toMatchObject([{ path: "out/README.md" }]);
    ran.length = 0;
    expect(await gate()).toMatchObject({ passed: true, paths: ["out/README.md"] });
    expect(ran).toEqual([writes]);
  });

  test("those that the developer's own run made first are found, and the tree is gated without them", async () => {
    const { develop, gate, worktree } = await gatedWorktree({ "runs.log": "" }, { gates: ["sh check"] });
    await develop({ check: writes, "out/notes.txt": "real" }, "sh check");
    const run = await gate();
    expect(run).toMatchObject({ paths: ["check", "out/notes.txt"], byProducts: ["out/report.txt", "runs.log"] });
    expect([run.passed, await worktree.snapshot()]).toEqual([true, run.tree]);
  });

  test("a planned file is never one", async () => {
    const { develop, gate, open } = await gatedWorktree({}, { gates: [writes] });
    const { byProducts } = await gate();
    const worktree = await open({ byProducts, planned: ["./out/report.txt"] });
    await develop({}, writes);
    expect(await gate({ worktree })).toMatchObject({ paths: ["out/report.txt"] });
  });

  test("sources that a formatter rewrites are not, before a change or after", async () => {
    const format = 'for f in *.js; do test -f "$f" && tr -d " " <"$f" >tmp && mv tmp "$f"; done; true';
    const { develop, gate } = await gatedWorktree({ "old.js": "a = 1" }, { gates: [format] });
    expect((await gate()).byProducts).toEqual([]);
    await develop({ "old.js": "a = 2", "new.js": "b = 1" });
    expect(await gate()).toMatchObject({ passed: true, paths: ["new.js", "old.js"], byProducts: [] });
  });

  test("a real file survives in a folder that the gates wipe", async () => {
    const { develop, gate } = await gatedWorktree({}, { gates: [`rm -rf out; ${writes}`] });
    await gate();
    await develop({ "out/1234.txt": "real" });
    expect((await gate()).paths).toEqual(["out/1234.txt"]);
  });

  test("a generated file stays when the gates fail without it", async () => {
    const check = "test -f gen.txt; had=$?; echo x > gen.txt; exit $had";
    const { develop, gate } = await gatedWorktree({}, { gates: [check] });
    await develop({ "gen.txt": "x\n" });
    expect(await gate()).toMatchObject({ passed: true, paths: ["gen.txt"], byProducts: [] });
  });

  test("what an incremental build leaves untouched is found by its likeness", async () => {
    const build = 'for f in *.c; do test -f "$f.o" || cp "$f" "$f.o"; done';
    const { develop, gate } = await gatedWorktree({ "a.c": "1" }, { gates: [build] });
    await gate();
    await develop({ "b.c": "2" }, build);
    expect(await gate()).toMatchObject({ paths: ["b.c"], byProducts: ["a.c.o", "b.c.o"] });
  });

  test("a file that is named anew on each run is found", async () => {
    const cover = "mkdir -p coverage && echo > coverage/run-100$$.json";
    const { develop, gate } = await gatedWorktree({}, { gates: [cover] });
    await develop({ "coverage/settings.json": "{}" }, cover);
    expect((await gate()).paths).toEqual(["coverage/settings.json"]);
  });

  test("a lockfile that the repository does not track is one, unless it comes with a new package", async () => {
    const { develop, gate } = await gatedWorktree({ "package.json": "{}" }, { gates: ["true"] });
    await develop({ "package-lock.json": "{}", "web/package.json": "{}", "web/package-lock.json": "{}" });
    expect((await gate()).paths).toEqual(["web/package-lock.json", "web/package.json"]);
  });
});
