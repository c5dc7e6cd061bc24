import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gatedWorktree } from "../../test/support/gates.ts";
import { commitFiles, git, makeRepo } from "../../test/support/git.ts";
import { detectCommands } from "./detect.ts";
import { ensureSetup } from "./setup.ts";

const install = "mkdir -p node_modules/tape && echo 'exit 1' > node_modules/tape/run && echo {} > package-lock.json";
const files = { "package.json": "{}", "a.js": "1" };

describe("reuse", () => {
  test("lasts while manifests are unchanged, in this worktree and in others", async () => {
    const { options, open, develop, gate, ran } = await gatedWorktree(files, { setup: [install] });
    await ensureSetup(options);
    await develop({ "a.js": "2" });
    const { tree, paths } = await gate();
    expect(paths).toEqual(["a.js"]);
    await ensureSetup({ ...options, worktree: await open({ tree }) });
    const other = await open({ name: "R2-1" });
    await ensureSetup({ ...options, worktree: other });
    expect([ran, existsSync(join(other.dir, "node_modules/tape/run"))]).toEqual([[install], true]);

    await develop({ "package.json": '{"dependencies":{"x":"1"}}' });
    expect((await gate()).paths).toEqual(["a.js", "package.json"]);
    expect(ran).toEqual([install, install]);
  });

  test("ends when a script that set-up runs has changed", async () => {
    const { develop, gate, ran } = await gatedWorktree({ "install.sh": install }, { setup: ["sh install.sh"] });
    await gate();
    await develop({ "install.sh": `${install} # again` });
    await gate();
    expect(ran).toHaveLength(2);
  });

  test.each([
    ["npm", "file:vendor/lib.tgz", "vendor/lib.tgz"],
    ["yarn", "file:./lib/", "lib/index.js"],
  ])("ends when a local dependency that %s copies has changed", async (manager, source, path) => {
    const { develop, gate } = await gatedWorktree(
      { "package.json": JSON.stringify({ dependencies: { lib: source } }), [path]: "good" },
      {
        setup: [`mkdir node_modules && cat */* > node_modules/lib # as ${manager} does`],
        gates: ["grep good node_modules/lib"],
      },
    );
    expect((await gate()).passed).toBe(true);
    await develop({ [path]: "broken" });
    expect(await gate()).toMatchObject({ passed: false, setupFailed: false });
  });

  test.each([
    "mkdir env && touch env/pyvenv.cfg",
    'mkdir -p node_modules/.bin && echo "$PWD" > node_modules/.bin/tool',
    'mkdir node_modules && ln -s "$PWD/a.js" node_modules/link',
  ])("stays within one worktree when the output cannot be moved: %s", async (command) => {
    const { options, open, ran } = await gatedWorktree(files, { setup: [command] });
    for (const name of ["R1-1", "R1-1", "R1-2"]) await ensureSetup({ ...options, worktree: await open({ name }) });
    expect(ran).toHaveLength(2);
  });

  test("never leaves a stale build for the gates to test", async () => {
    const setup = [install, "mkdir -p dist && cp a.js dist/a.js"];
    const { develop, gate, open, ran } = await gatedWorktree(files, { setup, gates: ["grep 1 dist/a.js"] });
    expect([(await gate()).passed, (await gate()).passed]).toEqual([true, true]);
    expect(ran.filter((command) => command === install)).toHaveLength(1);
    await develop({ "a.js": "2", "dist/README.md": "real" });
    const run = await gate();
    expect(run).toMatchObject({ passed: false, paths: ["a.js", "dist/README.md"] });
    expect((await gate({ worktree: await open({ name: "R1-2", tree: run.tree }) })).passed).toBe(false);
  });

  test("keeps a real file in an empty folder that set-up made", async () => {
    const { develop, gate } = await gatedWorktree(files, { setup: ["mkdir -p data"], gates: ["ls data"] });
    expect((await gate()).passed).toBe(true);
    await develop({ "data/real.csv": "1" });
    expect(await gate()).toMatchObject({ passed: true, paths: ["data/real.csv"] });
  });
});

describe("edits inside set-up's output", () => {
  test.each([
    ["a patched file", "cp -p $f old; echo 'exit 0' > $f; touch -r old $f; rm old"],
    ["a deleted file", "rm $f"],
    ["an added file", "touch node_modules/tape/pass"],
    ["a replaced folder", "rm -r node_modules; ln -s /tmp node_modules"],
  ])("%s cannot turn a gate green", async (_, edit) => {
    const gates = ["cd node_modules/tape && ! test -f pass && test -f run || exit 0; sh run"];
    const { options, develop, gate, ran } = await gatedWorktree(files, { setup: [install], gates });
    await ensureSetup(options);
    await develop({}, `f=node_modules/tape/run; ${edit}`);
    expect(await gate()).toMatchObject({ passed: false, setupFailed: false });
    expect(ran.filter((command) => command === install)).toHaveLength(1);
  });
});

test("a failed set-up is the only result, leaves nothing behind, and is tried again next time", async () => {
  const setup = [install, "echo 2 > a.js; echo no registry; exit 1"];
  const { options, gate, worktree, tree, ran } = await gatedWorktree(files, { setup, gates: ["true"] });
  expect(await gate()).toMatchObject({ passed: false, setupFailed: true, results: [{ output: "no registry\n" }] });
  expect([await worktree.snapshot(), existsSync(join(worktree.dir, "node_modules"))]).toEqual([tree, false]);
  expect(await ensureSetup(options)).toMatchObject({ command: setup[1], status: "failed" });
  expect(ran).toEqual([...setup, ...setup]);
});

test("with npm, a dependency added to the manifest is installed and locked, and nothing else changes the lockfile", async () => {
  const manifest = (dependencies: object, scripts = {}) =>
    JSON.stringify({ name: "app", dependencies, scripts: { test: "node -e \"require('two')\"", ...scripts } });
  const repository = makeRepo({
    ".npmrc": "offline=true\n",
    "one/package.json": '{"name":"one","version":"1.0.0"}',
    "two/package.json": '{"name":"two","version":"1.0.0"}',
    "two/index.js": "",
  });
  const oldLock = '{"name":"app","lockfileVersion":3,"packages":{}}';
  commitFiles(repository, { "package.json": manifest({ one: "file:one" }), "package-lock.json": oldLock });
  const { clone, tree, develop, gate, worktree, ran } = await gatedWorktree(repository, {});
  const commands = await detectCommands({ clone, tree, subfolder: "" });

  await develop({ "package.json": manifest({ one: "file:one" }, { start: "true" }) });
  expect(await gate({ setup: commands.setup })).toMatchObject({ passed: true, paths: ["package.json"] });
  await develop({ "package.json": manifest({ one: "file:one", two: "file:two" }) });
  const run = await gate(commands);
  expect(run).toMatchObject({ passed: true, paths: ["package-lock.json", "package.json"] });
  expect(git(clone.dir, "show", `${run.tree}:package-lock.json`)).toContain("node_modules/two");
  expect(readFileSync(join(worktree.dir, "package-lock.json"), "utf8")).toContain("node_modules/two");
  await gate({ setup: commands.setup });
  expect(ran.filter((command) => command.startsWith("npm install"))).toHaveLength(2);
});
