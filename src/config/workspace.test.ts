import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, makeRepo, tempDir, writeFiles } from "../../test/support/git.ts";
import { UsageError } from "../errors.ts";
import { ensureWorkspace, resolveWorkspace } from "./workspace.ts";

const resolve = (cwd, root?) => resolveWorkspace({ cwd, root, env: { HOME: tempDir() } });

test.each([".", "teams_generated", "workspace/teams_generated"])("%s is found from a subfolder", (folder) => {
  const repository = makeRepo({
    "a b/é/file": "",
    "workspace/teams_generated/team_runtime.yaml": "",
    [`${folder}/team_runtime.yaml`]: "",
  });
  expect(resolve(join(repository, "a b/é"))).toMatchObject({ root: join(repository, folder), exists: true });
});

test("a new workspace goes at the repository's root, and none above the repository is used", () => {
  const outer = tempDir();
  writeFiles(outer, { "team_runtime.yaml": "", "linked/.git": "gitdir: elsewhere", "linked/src/file": "" });
  expect(resolve(join(outer, "linked/src"))).toMatchObject({
    root: join(outer, "linked/teams_generated"),
    exists: false,
  });
  expect(existsSync(join(outer, "linked/teams_generated"))).toBe(false);
});

test("outside a repository, a new workspace goes in the current folder", () => {
  const cwd = tempDir();
  expect(resolve(cwd).root).toBe(join(cwd, "teams_generated"));
});

test("every spelling of a workspace has one state folder, before and after it exists", () => {
  const home = tempDir();
  symlinkSync(home, join(home, "link"));
  const at = (root, env = {}) => resolveWorkspace({ cwd: home, root, env: { HOME: home, ...env } });
  const first = at("link/team");
  ensureWorkspace(first);
  expect(first.stateDir).toContain(join(home, ".local/state/tightship/"));
  expect(at("~/team/").stateDir).toBe(first.stateDir);
  expect(at("team", { XDG_STATE_HOME: "relative" }).stateDir).toBe(first.stateDir);
  expect(at("other").stateDir).not.toBe(first.stateDir);
  expect(at("team", { XDG_STATE_HOME: join(home, "xdg") }).stateDir).toContain(join(home, "xdg/tightship/"));
});

test.each([
  ["team_runtime.yaml", "is a file"],
  ["team_runtime.yaml/below", "is a file"],
  [" ", "is empty"],
])("the root %j is refused", (root, message) => {
  const cwd = tempDir();
  writeFiles(cwd, { "team_runtime.yaml": "" });
  expect(() => resolve(cwd, root)).toThrow(message);
});

test("a workspace made without init is private, ignored by git, and found again", () => {
  const repository = makeRepo({ file: "" });
  const workspace = resolve(repository);
  ensureWorkspace(workspace);
  ensureWorkspace(workspace);
  writeFiles(workspace.root, { "shared_workspace/backlog.md": "" });
  expect(git(repository, "status", "--porcelain")).toBe("");
  expect(statSync(workspace.machineDir).mode & 0o777).toBe(0o700);
  expect(resolve(repository).exists).toBe(true);
});

test("the user's own folder hides only the machine state", () => {
  const repository = makeRepo({ file: "" });
  ensureWorkspace(resolve(repository, "."));
  writeFiles(repository, { ".teams_runtime/state": "", "new-file": "" });
  expect(git(repository, "status", "--porcelain")).toBe("?? new-file");

  const empty = tempDir();
  ensureWorkspace(resolve(empty, "."));
  expect(readdirSync(empty)).toEqual([".teams_runtime"]);
});

test("a workspace that cannot be created is a usage error", () => {
  const cwd = tempDir();
  writeFiles(cwd, { ".teams_runtime": "a file" });
  expect(() => ensureWorkspace(resolve(cwd, "."))).toThrow(UsageError);
});

test("settings written beside the workspace do not start a second one that hides its work", () => {
  const repository = makeRepo({ file: "" });
  ensureWorkspace(resolve(repository));
  writeFiles(repository, { "team_runtime.yaml": "stance: frugal" });
  expect(() => resolve(repository)).toThrow("Move them into it");
  expect(resolve(repository, ".").root).toBe(repository);
});
