import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { submit } from "../src/scripted/by-step.ts";
import { checkoutState, MODEL } from "./support/cli.ts";
import { daemonOnFakeClock } from "./support/fake-time.ts";
import { git, tempDir } from "./support/git.ts";
import { until } from "./support/processes.ts";
import { inTurn, PASS, smallProject } from "./support/small-project.ts";

const QUESTION = [submit({ outcome: "block", summary: "Is this all?" })];
const workspaceOf = ({ repo, env }) => resolveWorkspace({ cwd: repo, env });

test.each([
  ["is down", { status: 529 }, 2],
  ["is out of quota", { status: 429, kind: "quota" }, 1],
])("when a role's model %s, its fallback takes the step over", async (_name, fault, tries) => {
  const config = { role_defaults: { qa: { fallback: "openai/gpt-5.5" } } };
  const project = await smallProject(
    { qa_validation: (call) => (call.model === "gpt-5.5" ? PASS : { fault }) },
    { config },
  );
  const { json } = await project.do("Greet the world");
  expect(json.steps.at(-1)).toMatchObject({ step: "qa_validation", model: "openai/gpt-5.5", outcome: "advance" });
  expect(project.server.calls.filter((call) => call.refusal)).toHaveLength(tries);
  expect(json.cost_usd).toBeCloseTo(project.server.bill(), 9);
});

test("a backup made while work runs restores it, after the workspace and the state are both lost", async () => {
  let answer = () => new Promise(() => {});
  const project = await smallProject({ qa_validation: () => answer() }, { config: { stance: "frugal" } });
  const running = project.start("do", "Greet the world", "--model", MODEL);
  await until(() => project.steps().includes("qa_validation"));
  const folder = join(tempDir(), "backup");
  expect((await project.run("backup", folder)).code).toBe(0);
  expect((await project.run("backup", folder)).stderr).toContain("is not empty");
  expect((await project.run("restore", folder)).stderr).toContain("has a database already");
  running.child.kill("SIGKILL");
  await running.done;
  for (const lost of [workspaceOf(project).stateDir, project.root]) rmSync(lost, { recursive: true });

  answer = () => PASS;
  expect((await project.run("restore", folder)).code).toBe(0);
  const { json } = await project.run("resume", "--json");
  expect(git(project.repo, "show", `${json.commit}:greeting.txt`)).toBe("hello world");
  expect(project.steps()).toEqual(["planner_draft", "developer_build", "qa_validation", "qa_validation"]);
  expect(git(project.repo, "status", "--porcelain")).toBe("");
});

test("a deleted clone stops the work that needed it with the cause, and new work goes on", async () => {
  const project = await smallProject({ qa_validation: inTurn(QUESTION, [PASS]) });
  const before = checkoutState(project.repo);
  const { id } = (await project.do("Greet the world")).json;
  rmSync(workspaceOf(project).stateDir, { recursive: true });
  expect((await project.run("reply", id, "Yes", "--json")).json).toMatchObject({
    status: "failed",
    reason: expect.stringMatching(/clone .* has lost .* start it again/),
  });
  expect((await project.do("Greet the world")).code).toBe(0);
  expect(checkoutState(project.repo)).toEqual(before);
});

test("a database from a newer version is refused, and left as it is", async () => {
  const project = await smallProject();
  await project.run("backlog", "add", "Anything");
  const { databaseFile } = workspaceOf(project);
  const database = new DatabaseSync(databaseFile);
  database.exec("PRAGMA user_version = 999");
  database.close();
  const bytes = readFileSync(databaseFile);
  for (const result of [await project.run("status"), await project.do("Greet"), await project.run("start")]) {
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("written by a newer Tightship") });
  }
  expect(readFileSync(databaseFile).equals(bytes)).toBe(true);
});

test("after the retention period journals and ended work's trees go, while the record stays and stopped work still resumes", async () => {
  const project = await smallProject(
    { qa_validation: inTurn([PASS], QUESTION, [PASS]) },
    { config: { sprint: { start_mode: "manual_daily" } } },
  );
  const time = await daemonOnFakeClock(project, new Date().toISOString());
  const run = async (command) => {
    const { work } = await time.coordinator.command(command);
    await time.rest();
    return work;
  };
  await run({ type: "do", task: "First" });
  const stopped = await run({ type: "do", task: "Second" });
  const count = (table) => project.query(`SELECT * FROM ${table}`).length;
  const record = [count("events"), count("ledger")];
  const { stateDir } = workspaceOf(project);
  await time.passHours(29 * 24);
  expect(count("journal")).toBeGreaterThan(0);

  await time.passHours(3 * 24);
  expect([count("journal"), count("events"), count("ledger")]).toEqual([0, ...record]);
  expect(readdirSync(join(stateDir, "clone.git", "refs", "work"))).toEqual([stopped]);
  expect(existsSync(join(stateDir, "scratch", stopped))).toBe(false);
  await run({ type: "resume", id: stopped, answer: "Yes" });
  expect(project.query("SELECT DISTINCT status FROM work")).toEqual([{ status: "completed" }]);
});
