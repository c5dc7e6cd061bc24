import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL, scratchEnv, startCli } from "./support/cli.ts";
import { git, tempDir, writeFiles } from "./support/git.ts";
import { smallProject } from "./support/small-project.ts";

test("in the wrong folder, a setting is refused, and list and init say where they are", async () => {
  const [cwd, env] = [tempDir(), scratchEnv()];
  const run = (line) => startCli(line.split(" "), { cwd, env }).done;
  expect(await run("config role set --agent qa --reasoning low")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no workspace or repository here"),
  });
  expect(await run("list")).toMatchObject({ code: 0, stderr: expect.stringContaining("There is no workspace at") });
  expect(readdirSync(cwd)).toEqual([]);
  expect((await run("init")).stdout).toContain("not in a git repository");
});

test("help is a command, and a group with no command says what is missing", async () => {
  const run = (...args) => startCli(args, { cwd: tempDir(), env: scratchEnv() }).done;
  expect(await run("help", "do")).toMatchObject({ code: 0, stdout: expect.stringContaining("Usage: tightship do") });
  expect((await run("backlog", "--json")).json.reason).toBe("Name a command. See them with --help.");
});

test("doctor finds notes that a late step could not read", async () => {
  const project = await smallProject({}, { config: {} });
  writeFiles(project.root, { "qa/AGENTS.md": Buffer.from("café", "latin1") });
  const { code, json } = await project.run("doctor", "--json");
  expect(code).toBe(2);
  expect(json.checks.filter(({ ok }) => !ok)).toMatchObject([{ detail: expect.stringContaining("save it as UTF-8") }]);
});

test("a backup inside the repository cannot be committed by accident, and one onto a file is refused", async () => {
  const project = await smallProject();
  await project.run("backlog", "add", "Anything");
  expect((await project.run("backup", "saved")).code).toBe(0);
  expect(git(project.repo, "status", "--porcelain")).toBe("");
  expect(await project.run("backup", "greeting.txt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is a file"),
  });
});

test("a workspace at the repository's root is restored without the project's files", async () => {
  const project = await smallProject(
    {},
    { files: { "team_runtime.yaml": "stance: frugal\n", "qa/AGENTS.md": "Look." } },
  );
  const folder = join(tempDir(), "backup");
  await project.run("backlog", "add", "Anything");
  await project.run("backup", folder);
  for (const name of [".teams_runtime", "qa", "greeting.txt"]) rmSync(join(project.repo, name), { recursive: true });
  expect((await project.run("restore", folder)).code).toBe(0);
  expect(["qa/AGENTS.md", "greeting.txt"].map((name) => existsSync(join(project.repo, name)))).toEqual([true, false]);
  expect((await project.run("backlog", "list")).stdout).toContain("Anything");
});

test("a task that is not UTF-8 is refused, and such an artifact is named", async () => {
  const project = await smallProject();
  const input = Buffer.from("\uFEFFGreet the world", "utf16le");
  const piped = await startCli(["do", "-", "--model", MODEL], { cwd: project.repo, env: project.env, input }).done;
  expect(piped).toMatchObject({ code: 2, stderr: expect.stringContaining("not UTF-8") });
  expect(project.server.calls).toEqual([]);
  writeFiles(project.repo, { "brief.txt": input });
  const { stderr } = await project.run(
    "sprint",
    "start",
    "--milestone",
    "Greet",
    "--artifact",
    "brief.txt",
    "--model",
    MODEL,
  );
  expect(stderr).toContain("brief.txt is not UTF-8 text");
});
