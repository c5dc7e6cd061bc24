import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { deliveredBranches, MODEL } from "./support/cli.ts";
import { git, tempDir } from "./support/git.ts";
import { isAlive, until } from "./support/processes.ts";
import { smallProject, write } from "./support/small-project.ts";

/** A developer who edits, then runs a command that hangs the first time. Resolves once it hangs. */
async function midStep(...flags) {
  const pidFile = join(tempDir(), "pid");
  const command = `test -e ${pidFile} || { sleep 600 & echo $! > ${pidFile}; wait; }`;
  const project = await smallProject({
    developer_build: [write("greeting.txt", "hello world\n"), tool("bash", { command }), submit()],
  });
  const running = project.start("do", "Greet the world", "--json", "--model", MODEL, ...flags);
  const pid = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")));
  const [{ id }] = (await project.run("list", "--json")).json.work;
  return { project, running, pid, id };
}

test("cancel mid-step ends the children, delivers nothing and starts nothing", async () => {
  const { project, running, pid, id } = await midStep();
  expect((await project.run("status", "--json")).json.running).toMatchObject([
    { id, jobs: [{ step: "developer_build" }] },
  ]);

  expect(await project.run("cancel", id)).toMatchObject({ code: 0 });

  expect(isAlive(pid)).toBe(false);
  const { code, json } = await running.done;
  expect([code, json.status, json.commit]).toEqual([1, "cancelled", null]);
  expect(project.steps()).toEqual(["planner_draft", "developer_build"]);
  expect(deliveredBranches(project.repo)).toEqual([]);
  expect((await project.run("resume", id)).code).toBe(2);
});

test.each(["SIGINT", "SIGKILL"])("after %s, resume repeats no call and keeps the options", async (signal) => {
  const { project, running, pid, id } = await midStep("--stance", "frugal");
  running.child.kill(signal);
  await running.done;
  const status = (await project.run("status", "--json")).json;
  expect(status).toMatchObject({
    running: [],
    waiting: [{ id, cause: "interrupted", next: `tightship resume ${id}` }],
  });

  const { json } = await project.run("resume", "--json");

  expect(isAlive(pid)).toBe(false);
  expect(git(project.repo, "show", `${json.commit}:greeting.txt`)).toBe("hello world");
  expect(project.server.calls.map((call) => `${call.step} ${call.turn} ${call.model}`)).toEqual(
    ["planner_draft 0", "developer_build 0", "developer_build 1", "developer_build 2", "qa_validation 0"].map(
      (call) => `${call} claude-sonnet-4-6`,
    ),
  );
  expect(json.cost_usd).toBeCloseTo(project.server.bill(), 9);
});

test("a second request is handed to the process that holds the workspace", async () => {
  const { project, running, id } = await midStep();
  const second = await project.do("Greet the world again");
  expect(second.json.status).toBe("completed");
  await project.run("cancel", id);
  expect((await running.done).json.status).toBe("cancelled");
});

test("a step that times out is tried once more, then fails with no child left", async () => {
  const pids = join(tempDir(), "pids");
  const project = await smallProject({
    developer_build: [tool("bash", { command: `sleep 600 & echo $! >> ${pids}; wait` })],
  });
  const { code, json, stderr } = await project.do("Greet the world", "--step-timeout", "5");
  expect([code, json.status, json.cause]).toEqual([1, "failed", "timeout"]);
  expect(stderr.match(/tried again/g)).toHaveLength(1);
  expect(readFileSync(pids, "utf8").trim().split("\n").map(Number).filter(isAlive)).toEqual([]);
});

test("an outage is retried, and a rejected call costs nothing", async () => {
  const faults = [{ status: 429, retryAfter: 1 }, { status: 529 }];
  const project = await smallProject({
    architect_review: () => (faults.length > 0 ? { fault: faults.shift() } : submit()),
  });
  const { json } = await project.do("Greet the world");
  expect(json).toMatchObject({ status: "completed", spend: { unmeasured: 0 } });
  expect(json.cost_usd).toBeCloseTo(project.server.bill(), 9);
  expect(project.query("SELECT charged_usd FROM ledger WHERE status = 'rejected'")).toEqual([
    { charged_usd: 0 },
    { charged_usd: 0 },
  ]);
});

test.each([
  ["auth", { status: 401 }],
  ["quota", { status: 429, kind: "quota" }],
])("a refusal for %s pauses the work after one call, and it resumes", async (cause, fault) => {
  let refusing = true;
  const project = await smallProject({ architect_review: () => (refusing ? { fault } : submit()) });
  expect((await project.do("Greet the world")).json).toMatchObject({ status: "blocked", cause });
  expect(project.server.calls.filter((call) => call.step === "architect_review")).toHaveLength(1);
  refusing = false;
  expect((await project.run("resume")).code).toBe(0);
  expect(project.steps().filter((step) => step === "developer_build")).toHaveLength(1);
});
