import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { git, makeRepo, tempDir, writeFiles } from "../../test/support/git.ts";
import { configIn, workspaceAt } from "../../test/support/workspace-files.ts";
import { ROLES } from "../workflow/vocabulary.ts";
import { initWorkspace } from "./init.ts";
import { loadConfig } from "./load.ts";
import { readCommitPolicy, readRoleNotes } from "./role-notes.ts";
import { configSchema } from "./schema.ts";
import { ensureWorkspace, resolveWorkspace } from "./workspace.ts";

const PRIVATE = { ".env": "KEY=1", "team_runtime.local.yaml": "stance: quality", ".teams_runtime/tightship.db": "db" };

test("a fresh workspace changes no setting and adds nothing to a prompt, and init can be repeated", async () => {
  const options = workspaceAt(tempDir());
  const { workspace } = options;
  const { created } = initWorkspace({ workspace });
  expect(await loadConfig(options)).toEqual(configSchema.parse({}));
  expect(ROLES.map((role) => readRoleNotes(workspace, role)).join("") + readCommitPolicy(workspace)).toBe("");
  expect(initWorkspace({ workspace, reset: true })).toEqual({
    created: [],
    kept: created,
    extended: [],
    movedAside: [],
  });
});

test("the template's examples work once their marks are removed", async () => {
  const { workspace } = workspaceAt(tempDir());
  initWorkspace({ workspace });
  const template = readFileSync(workspace.configFile, "utf8");
  const main = template.slice(template.indexOf("\n\n")).replace(/^# /gm, "");
  expect(await configIn({ main })).toMatchObject({ stance: "frugal", caps: { request: 2 }, delivery: "merge" });
});

test("init opens an ignored workspace to git, except what is private", () => {
  const repository = makeRepo({ file: "" });
  const workspace = resolveWorkspace({ cwd: repository, env: { HOME: tempDir() } });
  ensureWorkspace(workspace);
  writeFiles(workspace.root, { "qa/AGENTS.md": "old", ...PRIVATE });
  initWorkspace({ workspace, refreshPrompts: true });
  expect(git(workspace.root, "ls-files", "--others", "--exclude-standard").split("\n").sort()).toEqual(
    [".gitignore", "COMMIT_POLICY.md", "team_runtime.yaml", ...ROLES.map((role) => `${role}/AGENTS.md`)].sort(),
  );
});

test("the user's .gitignore only gains the lines that it lacks, once", () => {
  const { workspace } = workspaceAt(makeRepo({ ".gitignore": ".env\r\ndist" }), PRIVATE);
  const file = join(workspace.root, ".gitignore");
  expect(initWorkspace({ workspace }).extended).toEqual([file]);
  expect(initWorkspace({ workspace }).kept).toContain(file);
  expect(readFileSync(file, "utf8")).toMatch(/^\.env\r\ndist\r\n#.*\r\n(\/(?!\.env).*\r\n){4}$/);
  expect(git(workspace.root, "check-ignore", ...Object.keys(PRIVATE)).split("\n")).toEqual(Object.keys(PRIVATE));
});

test.each([
  [{}, []],
  [{ refreshPrompts: true }, ["qa/AGENTS.md"]],
  [{ reset: true }, ["team_runtime.yaml", "team_runtime.local.yaml", "COMMIT_POLICY.md", "qa/AGENTS.md"]],
])("init with %j moves aside %j and loses nothing", (flags, moved) => {
  const files = {
    ...PRIVATE,
    "team_runtime.yaml": "not: [valid",
    "COMMIT_POLICY.md": "policy",
    "qa/AGENTS.md": "notes",
    "qa/journal.md": "journal",
    "discord_agents_config.yaml": "relay_channel_id: 1",
    "shared_workspace/sprint_history/index.md": "history",
  };
  const { workspace } = workspaceAt(tempDir(), files);
  const { movedAside } = initWorkspace({ workspace, ...flags });
  const places = new Map(movedAside.map(({ from, to }) => [relative(workspace.root, from), to]));
  expect([...places.keys()]).toEqual(moved);
  for (const [name, text] of Object.entries(files)) {
    expect(readFileSync(places.get(name) ?? join(workspace.root, name), "utf8")).toBe(text);
  }
});

test("a second reset does not overwrite what the first moved aside", () => {
  const { workspace } = workspaceAt(tempDir());
  const saved = ["first", "second"].flatMap((text) => {
    writeFiles(workspace.root, { "COMMIT_POLICY.md": text });
    return initWorkspace({ workspace, reset: true }).movedAside;
  });
  expect(saved.map(({ to }) => readFileSync(to, "utf8"))).toEqual(["first", "second"]);
});

test("an init that fails says where it had moved things", () => {
  const { workspace } = workspaceAt(tempDir(), { "COMMIT_POLICY.md": "policy", qa: "a file" });
  expect(() => initWorkspace({ workspace, reset: true })).toThrow(/Cannot set up.*qa.*\n.*COMMIT_POLICY.md is now/);
});
