import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submit } from "../src/scripted/by-step.ts";
import { deliveredBranches, MODEL, startCli } from "./support/cli.ts";
import { daemonOnFakeClock } from "./support/fake-time.ts";
import { commitFiles, git, writeFiles } from "./support/git.ts";
import { inTurn, PASS, smallProject, todo, write } from "./support/small-project.ts";
import { followsRequirements, independentTodos, perTodo, requirementFlags, todoOf } from "./support/sprint-team.ts";

const sprint = (project, ...flags) =>
  project.run("sprint", "start", "--yes", "--wait", "--json", "--model", MODEL, ...flags);
const items = (project) => project.query("SELECT item FROM backlog ORDER BY seq").map(({ item }) => JSON.parse(item));
const ask = (summary) => submit({ outcome: "block", summary });

async function underDaemon(steps, options = {}) {
  const project = await smallProject(
    { ...followsRequirements, ...steps },
    { ...options, config: { sprint: { discovery_scope: "workspace_only" } } },
  );
  const time = await daemonOnFakeClock(project, "2027-03-24T10:10:00Z");
  const sprints = () => project.query("SELECT id, status FROM work WHERE kind = 'sprint' ORDER BY seq");
  return { ...project, ...time, sprints, command: time.coordinator.command };
}

test("a sprint whose delivery fails stays open, and its items are not done until the branch exists", async () => {
  const project = await smallProject(followsRequirements);
  await project.run("backlog", "add", "A poem");
  writeFiles(project.repo, { ".git/logs/refs/heads/tightship": "in the way" });
  expect((await sprint(project)).json).toMatchObject({ status: "failed", commit: null });
  expect(items(project)).toMatchObject([{ status: "selected" }]);

  rmSync(join(project.repo, ".git/logs/refs/heads/tightship"));
  expect((await project.run("resume")).code).toBe(0);
  expect(items(project)).toMatchObject([{ status: "done" }]);
});

test("a reply answers one question, and the next is then shown", async () => {
  const questions = ["Use tabs?", "May I drop the users table?"];
  const project = await smallProject({
    ...independentTodos(2),
    developer_build: perTodo((number) => [ask(questions[number - 1])]),
    developer_revision: independentTodos(2).developer_build,
  });
  const { json } = await sprint(project, ...requirementFlags(2));
  expect(json.reason).toMatch(/Todo 1: Use tabs\?\n1 more is blocked/);

  expect((await project.run("reply", json.id, "Yes", "--json")).json.reason).toBe(
    "Todo 2: May I drop the users table?",
  );
  expect(project.server.calls.filter((call) => todoOf(call) === 2)).toHaveLength(1);
  expect((await project.run("reply", json.id, "No", "--todo", "1")).code).toBe(2);
  expect((await project.run("reply", json.id, "No", "--todo", "2")).code).toBe(0);
});

test("a question in a scheduled sprint parks its item at no further cost, and the answer goes to the next sprint", async () => {
  const developer_build = (call) =>
    call.text.includes("In French") ? followsRequirements.developer_build(call) : ask("Which language?");
  const project = await underDaemon({ developer_build });
  const { item } = await project.command({ type: "backlog_add", text: "A poem" });
  await project.passHours(48);
  expect(items(project)).toMatchObject([{ status: "blocked", reason: "Asked: Which language?" }]);

  await project.command({ type: "resume", id: item, answer: "In French" });
  await project.passHours(1);
  expect(project.sprints().map(({ status }) => status)).toEqual(["cancelled", "completed"]);
});

test("a failing helper todo whose name keeps changing stops costing money", async () => {
  let plans = 0;
  const planner_draft = () =>
    submit({
      todos: [
        todo({ title: `Fine ${++plans}`, files: [], requirements: [1] }),
        todo({ title: `A bug ${plans}`, files: [] }),
      ],
    });
  const project = await underDaemon({ planner_draft });
  await project.command({ type: "backlog_add", text: "Anything" });
  await project.passHours(72);
  expect(project.sprints()).toHaveLength(2);
});

test("red gates that the planner will not take on pause the sprint, charge no item, and a commit sets it going", async () => {
  const planner_draft = (call) =>
    call.text.includes("red before the work began")
      ? ask("The gates are red.")
      : followsRequirements.planner_draft(call);
  const project = await underDaemon({ planner_draft }, { files: { "old.txt": "a bug\n" } });
  for (const text of ["One", "Two"]) await project.command({ type: "backlog_add", text });
  await project.passHours(48);
  expect(project.steps()).toEqual(["research_initial", "planner_draft"]);

  commitFiles(project.repo, { "old.txt": "mended\n" });
  await project.passHours(4);
  expect(items(project)).toMatchObject([
    { status: "done", failures: 0 },
    { status: "done", failures: 0 },
  ]);
});

test("a request whose gate was missing resumes on the commit that adds it", async () => {
  const project = await smallProject();
  expect((await project.do("Greet the world", "--gate", "./check")).code).toBe(2);
  writeFiles(project.repo, { check: "#!/bin/sh\n" });
  chmodSync(join(project.repo, "check"), 0o755);
  git(project.repo, "add", "check");
  git(project.repo, "commit", "--quiet", "--message", "Add the check");
  const { json } = await project.run("resume", "--json");
  expect(git(project.repo, "rev-parse", `${json.commit}^`)).toBe(git(project.repo, "rev-parse", "main"));
});

test("gates given on a resume apply to a todo that had passed the old ones", async () => {
  const project = await smallProject({ qa_validation: inTurn([ask("Is this all?")], [PASS]) });
  const { id } = (await project.do("Greet the world")).json;
  expect((await project.run("reply", id, "Yes", "--gate", "false")).code).toBe(1);
  expect(deliveredBranches(project.repo)).toEqual([]);
});

test("a commit that the owner has rewritten does not come back through an earlier sprint", async () => {
  const project = await smallProject(followsRequirements);
  commitFiles(project.repo, { "secret.env": "KEY=1\n", "mine.md": "mine\n" });
  await sprint(project, "--requirement", "One");
  git(project.repo, "rm", "--quiet", "secret.env");
  git(project.repo, "commit", "--quiet", "--amend", "--no-edit");
  const { json } = await sprint(project, "--requirement", "Two");
  expect(git(project.repo, "log", "--format=", "--name-only", json.commit)).not.toContain("secret.env");
  expect(git(project.repo, "diff", "--name-only", "main", json.commit)).toBe("one.txt\ntwo.txt");
});

test("a goal's cap counts its own calls on a resume too, and a cancel just after its sourcer starts no sprint", async () => {
  const costly = (answer) => ({ ...answer, outputTokens: 16_000 });
  const sourcer = [costly(submit({ milestone: "Next", requirements: ["One"] }))];
  const project = await smallProject({
    ...followsRequirements,
    sourcer,
    architect_review: [costly(submit())],
    qa_validation: [costly(PASS)],
  });
  await project.run("goal", "start", "--objective", "Files", "--cap", "0.5", "--model", MODEL);
  expect((await project.run("goal", "resume", "--cap", "0.7")).code).toBe(3);
  expect(project.server.bill()).toBeLessThanOrEqual(0.7);

  const other = await underDaemon({ sourcer });
  other.coordinator.runtime.subscribe(({ type, job }) => {
    if (type === "job_ended" && job.name === "sourcer")
      setImmediate(() => other.command({ type: "cancel", kind: "goal" }));
  });
  await other.command({ type: "goal_start", objective: "Files" });
  await other.passHours(1);
  expect(other.steps()).toEqual(["sourcer"]);
});

test("a requirement that the checkpoint did not plan is not reported as met", async () => {
  const project = await smallProject({ planner_finalize: [submit({ todos: [] })] });
  await project.run("sprint", "start", "--milestone", "Greet", "--model", MODEL);
  await project.run("sprint", "add", "Wave too");
  expect((await project.run("sprint", "confirm", "--json")).json).toMatchObject({ status: "blocked", cause: "gaps" });
  expect(items(project)).toMatchObject([{ title: "Wave too" }]);
});

test("TIGHTSHIP_SANDBOX=off is not stored with the work, and a bare resume never repeats an action", async () => {
  const config = { actions: { deploy: { command: ["false"] } } };
  const project = await smallProject(
    {
      planner_draft: inTurn([ask("Which?")], [submit({ todos: [todo()] })]),
      developer_build: [write("a.txt", "a\n"), ask("More?")],
    },
    { config },
  );
  const { id } = (await project.do("Greet the world")).json;
  await project.run("execute", "deploy");
  const { TIGHTSHIP_SANDBOX: _, ...env } = project.env;
  const { stdout, stderr } = await startCli(["resume"], { cwd: project.repo, env }).done;
  expect(stdout + stderr).not.toContain("The sandbox is off");
  expect(project.query("SELECT 1 FROM jobs WHERE name = 'action'")).toHaveLength(1);
  expect(project.query(`SELECT state ->> '$.options.sandbox' AS sandbox FROM work_state WHERE id = '${id}'`)).toEqual([
    { sandbox: null },
  ]);
});
