import { expect, test } from "vitest";
import { submit } from "../src/scripted/by-step.ts";
import { deliveredBranches } from "./support/cli.ts";
import { daemonOnFakeClock } from "./support/fake-time.ts";
import { commitFiles, git } from "./support/git.ts";
import { until } from "./support/processes.ts";
import { smallProject, todo } from "./support/small-project.ts";
import { fileFor, followsRequirements, independentTodos } from "./support/sprint-team.ts";

const WEEK = 7 * 24;

async function team(config, steps = {}, start = "2027-03-24T10:10:00Z") {
  const project = await smallProject(
    { ...followsRequirements, ...steps },
    { config: { ...config, sprint: { timezone: "Europe/Lisbon", ...config.sprint } } },
  );
  const time = await daemonOnFakeClock(project, start);
  return {
    ...project,
    ...time,
    add: (text, more) => time.coordinator.command({ type: "backlog_add", text, ...more }),
    items: () => project.query("SELECT item FROM backlog ORDER BY seq").map(({ item }) => JSON.parse(item)),
    started: (kind) =>
      project
        .query(`SELECT created_at FROM work WHERE kind = '${kind}' ORDER BY seq`)
        .map((row) => new Date(row.created_at).toISOString().slice(5, 19)),
  };
}

test("an idle week makes no model call and starts nothing", async () => {
  const project = await team({});
  await project.passHours(WEEK);
  expect(project.server.calls).toEqual([]);
  expect(project.query("SELECT * FROM work")).toEqual([]);
});

test("a week of scheduled sprints and a goal reaches its end within the day cap", async () => {
  const milestones = ["Goal one", "Goal two", "Goal three"];
  const sourcer = (call) => {
    const next = milestones.find((milestone) => !call.text.includes(`"${milestone}"`));
    return submit(next ? { milestone: next, requirements: [next] } : { goal_met: true });
  };
  const day = 0.17;
  const qa_validation = [{ ...submit({ evidence: [{ criterion: 1, result: "pass" }] }), outputTokens: 4_000 }];
  const project = await team({ caps: { day }, sprint: { mode: "wall_clock" } }, { sourcer, qa_validation });
  const { work: goal } = await project.coordinator.command({ type: "goal_start", objective: "Three things" });
  const items = ["Monday's wish", "Tuesday's wish", "Wednesday's wish"];
  for (const text of items) {
    await project.add(text);
    await project.passHours(24);
  }
  await project.passHours(WEEK - 72);

  expect(project.query(`SELECT status FROM work WHERE id = '${goal}'`)).toEqual([{ status: "completed" }]);
  expect(project.items().map(({ status }) => status)).toEqual(["done", "done", "done"]);
  const days = project.query("SELECT day, total(usd) AS usd FROM ledger GROUP BY day");
  expect(Math.max(...days.map(({ usd }) => usd))).toBeLessThanOrEqual(day);
  expect(days.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(project.server.bill(), 9);
  expect(project.query("SELECT 1 FROM events WHERE data LIKE '%day cap%'").length).toBeGreaterThan(0);
  const [{ id }] = project.query("SELECT id FROM work WHERE kind = 'sprint' ORDER BY seq DESC");
  const last = deliveredBranches(project.repo).find((branch) => branch.includes(id));
  expect(git(project.repo, "ls-tree", "--name-only", last).split("\n")).toEqual(
    expect.arrayContaining([...milestones, ...items].map(fileFor)),
  );
});

test("a todo that always fails is carried over once, then costs nothing until a commit or a person changes something", async () => {
  const project = await team({ sprint: { discovery_scope: "workspace_only" } });
  await project.add("Write a bug");
  await project.add("Write a poem");
  await project.passHours(1);
  expect(project.started("sprint")).toHaveLength(2);
  expect(project.items()).toMatchObject([
    { status: "blocked", reason: expect.stringContaining("`make test` failed") },
    { status: "done" },
  ]);

  const spent = project.server.bill();
  await project.passHours(WEEK);
  expect(project.server.bill()).toBe(spent);

  commitFiles(project.repo, { "mine.md": "mine\n" });
  await project.passHours(WEEK);
  expect(project.started("sprint")).toHaveLength(3);
  expect((await project.add("write a BUG.")).notes[0]).toContain("Reopened");
});

test.each([
  ["hybrid", ["03-28T00:10:03", "03-28T00:40:03"]],
  // Lisbon's clocks go from 01:00 to 02:00 that night, so its 03:00 slot is at 02:00 UTC.
  ["wall_clock", ["03-28T02:00:00"]],
  ["rolling", ["03-28T00:10:03", "03-28T03:10:03"]],
])("%s sprints start on time", async (mode, starts) => {
  const project = await team({ sprint: { mode } }, {}, "2027-03-28T00:10:00Z");
  await project.add("First");
  await project.passHours(0.5);
  await project.add("Second");
  await project.passHours(6);
  expect(project.started("sprint")).toEqual(starts);
});

test("a sprint takes items by rank, origin, kind and age, up to its size", async () => {
  const project = await team({ sprint: { mode: "wall_clock", max_items: 3 } });
  await project.add("A chore", { kind: "chore" });
  await project.add("Older feature");
  await project.passHours(0.1);
  await project.add("Newer feature");
  await project.add("A fault", { kind: "bug" });
  await project.add("Ranked chore", { kind: "chore", rank: 2 });
  await project.passHours(2);
  expect(project.server.calls[0].text).toContain("1. Ranked chore\n2. A fault\n3. Older feature\n");
  expect(project.items().map(({ status }) => status)).toEqual(["pending", "done", "pending", "done", "done"]);
});

test("manual_daily starts nothing by itself, and starts no todo after the cutoff", async () => {
  let release: () => void;
  const steps = independentTodos(2);
  const architect_review = () => new Promise((resolve) => (release = () => resolve(submit())));
  const project = await team(
    { sprint: { start_mode: "manual_daily", cutoff_time: "21:30", parallel: 1 } },
    { ...steps, architect_review },
  );
  await project.add("Not by itself");
  await project.passHours(48);
  expect(project.server.calls).toEqual([]);

  await project.coordinator.command({ type: "sprint_start", requirements: ["One", "Two"], yes: true });
  await until(() => release);
  project.jumpTo("2027-03-26T21:31:00Z");
  await new Promise(setImmediate);
  release();
  await project.rest();
  expect(project.steps().filter((step) => step === "developer_build")).toHaveLength(1);
  expect(project.items().at(-1)).toMatchObject({
    title: "Two",
    status: "pending",
    reason: "The day's cutoff came first.",
  });
});

test("the sourcer looks once at each finding in its scope, and its items wait for approval", async () => {
  const sourcer = [submit({ requirements: ["Mend the lint", "mend the lint."] })];
  const planner_draft = [submit({ todos: [todo({ title: "Mend the lint" })] })];
  const actions = { lint: { command: ["sh", "-c", "echo unused variable; exit 4"] } };
  const project = await team({ actions, sprint: { discovery_actions: ["lint"] } }, { sourcer, planner_draft });
  await project.passHours(48);
  expect(project.steps()).toEqual(["sourcer", "planner_draft"]);
  expect(project.server.calls[0].text).toMatch(/Exited with status 4\.\sunused variable/);
  expect(project.items()).toMatchObject([{ title: "Mend the lint", status: "proposed", source: "sourcer" }]);

  commitFiles(project.repo, { "code.js": "// FIXME: handle an empty name\n" });
  await project.passHours(48);
  expect(project.steps()).toEqual(["sourcer", "planner_draft", "sourcer"]);
  expect(project.server.calls[2].text).toContain("code.js: // FIXME: handle an empty name");
  expect(project.server.calls[2].text).not.toContain("unused variable");
});

test.each([
  ["workspace_only", false],
  ["plus_git", true],
])("%s finds a failed request, and looks at new commits: %s", async (discovery_scope, looksAtGit) => {
  const failing = { planner_draft: [submit({ todos: [todo()] })], developer_build: [submit()], sourcer: [submit()] };
  const project = await team({ sprint: { discovery_scope } }, failing);
  await project.passHours(4);
  await project.coordinator.command({ type: "do", task: "Hopeless" });
  commitFiles(project.repo, { "code.js": "// TODO: later\n" });
  await project.passHours(48);
  const calls = project.server.calls.filter((call) => call.step === "sourcer");
  expect(calls).toHaveLength(1);
  expect(calls[0].text).toContain('The request "Hopeless" was not finished');
  expect(calls[0].text.includes("TODO: later")).toBe(looksAtGit);
});

test("a goal whose sprints deliver nothing stops, and a used-up quota is tried again later", async () => {
  let refusals = 1;
  const sourcer = () =>
    refusals-- > 0
      ? { fault: { status: 429, kind: "quota" } }
      : submit({ milestone: "Again", requirements: ["Write a bug"] });
  const project = await team(
    { workflow_contract: { implementation_review_cycle_limit: 1 }, sprint: { discovery_scope: "workspace_only" } },
    { sourcer },
  );
  await project.coordinator.command({ type: "goal_start", objective: "The impossible" });
  await project.passHours(WEEK);
  expect(project.started("sprint")).toEqual(["03-24T11:10:00", "03-24T11:10:00"]);
  expect(project.query("SELECT status, cause FROM work WHERE kind = 'goal'")).toEqual([
    { status: "blocked", cause: "sprint_limit" },
  ]);
});

test.for([
  { hours: 0.1, status: "completed" },
  { hours: 48, status: "blocked" },
])("a request that paused $hours hours before the daemon started ends up $status", async ({ hours, status }) => {
  let refusals = 1;
  const planner_draft = () =>
    refusals-- > 0 ? { fault: { status: 429, kind: "quota" } } : submit({ todos: [todo()] });
  const project = await smallProject({ planner_draft });
  expect((await project.do("Greet the world")).json.cause).toBe("quota");

  const time = await daemonOnFakeClock(project, new Date(Date.now() + hours * 3_600_000).toISOString());
  await time.passHours(2);

  expect(project.query("SELECT status FROM work WHERE kind = 'request'")).toEqual([{ status }]);
});
