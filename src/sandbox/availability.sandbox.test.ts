import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { put, shellSite, textOf } from "../../test/support/shell-site.ts";
import { sandboxProblem } from "./availability.ts";
import { findProgram } from "./paths.ts";

function withProgram(name, script) {
  const bin = tempDir();
  put(join(bin, name), `#!/bin/sh\n${script}`, 0o755);
  return bin;
}

test("finds no problem where the sandbox works", async () => {
  expect(await sandboxProblem({ PATH: process.env.PATH })).toBeUndefined();
});

test("names what is missing, with this system's install command", async () => {
  const problem = await sandboxProblem({ PATH: withProgram("dnf", "") });
  expect(problem).toContain("`sudo dnf install bubblewrap socat`");
  expect(problem).toContain("--no-sandbox");
});

test.each([0, 1, 127])("a sandbox that exits with %i before the command is no result of the command", async (code) => {
  const bin = withProgram("bwrap", `echo 'bwrap: setting up uid map: Permission denied' >&2; exit ${code}`);
  const site = shellSite({ env: () => ({ PATH: `${bin}:${process.env.PATH}` }) });
  const failure = { cause: "setup", message: expect.stringMatching(/uid map: Permission denied.*user namespaces/) };
  await expect(site.run("touch ran")).rejects.toMatchObject({ failure });
  await expect(site.stream("touch ran")).rejects.toMatchObject({ failure });
  expect(textOf(join(site.worktree, "ran"))).toBeUndefined();
});

test.each(["bwrap", "socat"])("runs nothing without %s", async (missing) => {
  const site = shellSite({ settings: { hosts: ["listed.test"] }, env: ({ root }) => ({ PATH: join(root, "bin") }) });
  mkdirSync(site.env.PATH);
  for (const name of ["bwrap", "socat", "grep"].filter((name) => name !== missing)) {
    symlinkSync(findProgram(name, process.env), join(site.env.PATH, name));
  }
  await expect(site.run("echo > ran")).rejects.toThrow(/^The sandbox needs (bubblewrap|socat)\./);
  expect(textOf(join(site.worktree, "ran"))).toBeUndefined();
});
