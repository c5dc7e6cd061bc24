import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { MODEL } from "./support/cli.ts";
import { git, tempDir, writeFiles } from "./support/git.ts";
import { isAlive, until } from "./support/processes.ts";
import { smallProject, write } from "./support/small-project.ts";
import { followsRequirements } from "./support/sprint-team.ts";

async function startDaemon(project, command = "start", ...flags) {
  const { code, json } = await project.run(command, "--json", ...flags);
  expect(code).toBe(0);
  onTestFinished(() => isAlive(json.pid) && process.kill(json.pid, "SIGKILL"));
  return json.pid;
}

const statusOf = (project, id) => project.query(`SELECT status FROM work WHERE id = '${id}'`)[0].status;
const logOf = (project) => readFileSync(join(project.root, ".teams_runtime", "logs", "daemon.log"), "utf8");

test("the daemon runs the backlog, refuses a second daemon, keeps its flags on restart, and stops cleanly", async () => {
  const project = await smallProject(followsRequirements);
  const first = await startDaemon(project, "start", "--model", MODEL);
  for (const command of ["start", "run"]) {
    expect(await project.run(command)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`already running, as process ${first}`),
    });
  }
  const pid = await startDaemon(project, "restart");
  expect((await project.run("status", "--json")).json.daemon).toEqual({ pid });

  await project.run("backlog", "add", "A poem");
  await until(() => project.query("SELECT 1 FROM backlog WHERE status = 'done'").length > 0);
  expect(new Set(project.server.calls.map((call) => call.model))).toEqual(new Set(["claude-sonnet-4-6"]));
  expect(logOf(project)).toContain("qa_validation: advance");

  expect((await project.run("stop")).code).toBe(0);
  await until(() => !isAlive(pid) && !isAlive(first));
  expect((await project.run("status")).stdout).toContain("not running");
});

test("work that a stop cut off goes on at the next start, with no call repeated", async () => {
  const pidFile = join(tempDir(), "pid");
  const hang = tool("bash", { command: `test -e ${pidFile} || { sleep 600 & echo $! > ${pidFile}; wait; }` });
  const project = await smallProject({ developer_build: [write("greeting.txt", "hello world\n"), hang, submit()] });
  await startDaemon(project);
  const { id } = (await project.run("sprint", "start", "--milestone", "Greet", "--yes", "--json", "--model", MODEL))
    .json;
  const child = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")));
  await project.run("stop");
  expect(isAlive(child)).toBe(false);

  await startDaemon(project);
  await until(() => statusOf(project, id) === "completed");
  const calls = project.server.calls.map((call) => `${call.step} ${call.turn}`);
  expect(calls).toEqual([...new Set(calls)]);
});

test("a paused role's steps wait, and do prints the same with a daemon as without", async () => {
  const project = await smallProject();
  await startDaemon(project);
  await project.run("stop", "--agent", "qa");
  const running = project.start("do", "Greet the world", "--json", "--model", MODEL);
  await until(() => running.output.stderr.includes("architect_review"));
  expect((await project.run("status", "--json")).json).toMatchObject({ paused_roles: ["qa"], running: [{ jobs: [] }] });
  await project.run("start", "--agent", "qa");
  expect(await running.done).toMatchObject({ code: 0, json: { status: "completed" } });
});

test("an edit applies from the next step, and one that breaks the config leaves the last good one in use", async () => {
  const project = await smallProject({}, { config: { models: { mid: MODEL } } });
  writeFiles(project.root, { "team_runtime.yaml": `# Ours\nmodels: {mid: ${MODEL}}\n` });
  const pid = await startDaemon(project);
  await project.run("config", "role", "set", "--agent", "QA", "--model", "openai/gpt-5.5");
  expect(readFileSync(join(project.root, "team_runtime.yaml"), "utf8")).toContain("# Ours");
  expect((await project.run("do", "Greet the world")).code).toBe(0);
  expect(project.server.calls.at(-1).model).toBe("gpt-5.5");

  writeFiles(project.root, { "team_runtime.yaml": "stance: cheap\n" });
  await until(() => logOf(project).includes("last good settings"));
  const { code, stdout } = await project.run("do", "Greet the world");
  expect([code, project.server.calls.at(-1).model]).toEqual([0, "gpt-5.5"]);
  expect(stdout).toMatch(/last good settings[\s\S]*team_runtime\.yaml:1/);
  expect((await project.run("restart")).code).toBe(2);
  expect(isAlive(pid)).toBe(true);
});

test("a Gemini CLI role shows reasoning None", async () => {
  const project = await smallProject(
    {},
    { config: { role_defaults: { planner: { model: "gemini-3.1-pro-preview", reasoning: "high" } } } },
  );
  expect((await project.run("status", "--agent", "planner")).stdout).toMatch(
    /gemini-3\.1-pro-preview\s+Reasoning +None/,
  );
});

test.each([
  ["backlog_first", ["--urgent"], "pending"],
  ["immediate_if_idle", [], "done"],
  ["dual_path", [], "pending"],
  ["dual_path", ["--urgent"], "done"],
])("under %s, backlog add %s leaves the item %s", async (ingress_mode, flags, status) => {
  const project = await smallProject({}, { config: { sprint: { ingress_mode } } });
  expect((await project.run("backlog", "add", "Greet the world", "--model", MODEL, ...flags)).code).toBe(0);
  if (status === "pending")
    expect((await project.run("backlog", "add", " greet  the WORLD. ")).stdout).toContain("already in the backlog");
  expect((await project.run("backlog", "list", "--all", "--json")).json.items).toMatchObject([{ status }]);
  expect(project.server.calls.length > 0).toBe(status === "done");
});

test("init imports a teams_runtime backlog once, reports what it cannot read, and deletes nothing", async () => {
  const project = await smallProject();
  const item = {
    backlog_id: "backlog-20270101-0a1b2c3d",
    title: "검색 속도 개선",
    kind: "Bug",
    priority_rank: 2,
    status: "selected",
    blocked_reason: "",
    acceptance_criteria: ["Under a second"],
    created_at: "2027-01-01T08:00:00.123456+09:00",
  };
  const files = {
    ".teams_runtime/backlog/a.json": `\ufeff${JSON.stringify(item)}\r\n`,
    ".teams_runtime/backlog/b.json": '{"backlog_id": "cut',
    "shared_workspace/backlog.md": "# The old list\n",
  };
  writeFiles(project.root, files);
  expect((await project.run("init")).stdout).toMatch(/Imported 1 backlog item\.\n.*b\.json was not imported/);
  await project.run("backlog", "drop", item.backlog_id);
  expect((await project.run("init")).stdout).not.toContain("Imported");
  expect((await project.run("backlog", "list", "--all", "--json")).json.items).toMatchObject([
    {
      id: item.backlog_id,
      title: item.title,
      kind: "bug",
      priority_rank: 2,
      status: "dropped",
      created_at: "2026-12-31T23:00:00.123Z",
    },
  ]);
  expect(readdirSync(join(project.root, ".teams_runtime", "backlog"))).toEqual(["a.json", "b.json"]);
  const shared = join(project.root, "shared_workspace");
  expect(readdirSync(shared).map((name) => readFileSync(join(shared, name), "utf8"))).toContain("# The old list\n");
});

test("an action runs with no shell and its true exit status, in the foreground or managed", async () => {
  const print = { command: ["sh", "-c", 'echo "got $0"; touch made; exit 7', "{word}"], allowed_params: ["word"] };
  const project = await smallProject({}, { config: { actions: { print, later: { ...print, lifecycle: "managed" } } } });
  const word = "it's $(echo a); `b`";
  expect(await project.run("execute", "print", "--param", `word=${word}`)).toMatchObject({
    code: 7,
    stdout: expect.stringContaining(`got ${word}`),
  });
  expect(git(project.repo, "status", "--porcelain")).toBe("");
  for (const [args, message] of [
    [["--param", "word=--force"], "dash"],
    [["--param", "other=1"], "no parameter other"],
    [[], "needs the parameter word"],
  ]) {
    expect(await project.run("execute", "print", ...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }

  await startDaemon(project);
  const { code, json } = await project.run("execute", "later", "--param", "word=x", "--json");
  expect(code).toBe(0);
  await until(() => statusOf(project, json.id) === "failed");
  expect((await project.run("show", json.id, "--json")).json.exit_code).toBe(7);
});

test("a goal runs to its end with no daemon, under one cap for all its sprints", async () => {
  const sourcer = (call) =>
    submit(
      call.text.includes("Sprint 2,")
        ? { goal_met: true }
        : { milestone: "Next", requirements: [call.text.includes("Sprint 1,") ? "Two" : "One"] },
    );
  const qa_validation = [{ ...submit({ evidence: [{ criterion: 1, result: "pass" }] }), outputTokens: 6_000 }];
  const project = await smallProject({ ...followsRequirements, sourcer, qa_validation });
  const stopped = await project.run(
    "goal",
    "start",
    "--objective",
    "Two files",
    "--cap",
    "0.17",
    "--json",
    "--model",
    MODEL,
  );
  expect([stopped.code, stopped.json.cause]).toEqual([3, "cap"]);
  expect(project.server.bill()).toBeLessThanOrEqual(0.17);
  expect((await project.run("goal", "start", "--objective", "Another", "--model", MODEL)).stderr).toContain(
    "one is pursued at a time",
  );

  const { code, json } = await project.run("goal", "resume", "--cap", "2", "--json");
  expect([code, json.goal.sprints.length]).toEqual([0, 2]);
  expect(git(project.repo, "diff", "--name-only", "main", json.branch)).toBe("one.txt\ntwo.txt");
});

test("a stopped daemon ends even if a library has left something open", async () => {
  const project = await smallProject(
    {},
    { env: { NODE_OPTIONS: "--import=data:text/javascript,setInterval(Date,1e6)" } },
  );
  const daemon = project.start("run");
  await until(() => daemon.output.stdout.includes("Started for"));
  daemon.child.kill("SIGTERM");
  expect((await daemon.done).code).toBe(0);
});
