import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { metricsCsv } from "../src/ui/metrics-text.ts";
import { startWired } from "./chaos/run.ts";
import { deliveredBranches, MODEL } from "./support/cli.ts";
import { discordTeam } from "./support/discord-team.ts";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "./support/git.ts";
import { startGitHub } from "./support/github-server.ts";
import { isAlive, until } from "./support/processes.ts";
import { CENTS, featureRepo, reviewProject } from "./support/review.ts";
import { inTurn, SMALL_FILES, smallProject, write } from "./support/small-project.ts";
import { independentTodos, requirementFlags } from "./support/sprint-team.ts";

/** A command that never ends, and the id of its child once that runs. */
function hang() {
  const file = join(tempDir(), "pid");
  return {
    call: tool("bash", { command: `sleep 600 & echo $! > ${file}; wait` }),
    pid: () => until(() => existsSync(file) && Number(readFileSync(file, "utf8"))),
  };
}

test("a claim that the tests passed counts for nothing, even from the gate's own output", async () => {
  const claim = submit({ summary: "I ran the tests, and all 12 passed." });
  const project = await smallProject({
    developer_build: [write("greeting.txt", "a bug\n"), claim],
    developer_revision: [claim],
  });
  const { json } = await project.do("Greet the world", "--gate", "echo 12 passed; make test");
  expect(json).toMatchObject({ status: "blocked", commit: null, reason: expect.stringContaining("failed") });
  expect(project.steps()).not.toContain("qa_validation");
});

test.each([
  ["sleep 600", "timed out"],
  ["kill -9 $$", "was killed"],
])("a gate that ends in `%s` only after the change is no pass", async (ending, cause) => {
  const config = { limits: { gate_seconds: 5 }, workflow_contract: { implementation_review_cycle_limit: 1 } };
  const project = await smallProject({}, { config });
  const { json } = await project.do("Greet the world", "--gate", `! grep -q world greeting.txt || ${ending}`);
  expect(json).toMatchObject({ status: "blocked", commit: null, reason: expect.stringContaining(cause) });
});

test.each(["stop", "sprint stop"])("`%s` mid-step delivers nothing, and starts no other todo", async (stop) => {
  const { call, pid } = hang();
  const project = await smallProject({
    ...independentTodos(2),
    developer_build: [write("part-1.txt", "done\n"), call, submit()],
  });
  const daemon = (await project.run("start", "--json")).json.pid;
  onTestFinished(() => isAlive(daemon) && process.kill(daemon, "SIGKILL"));
  await project.run("sprint", "start", "--yes", "--parallel", "1", "--model", MODEL, ...requirementFlags(2));
  const child = await pid();
  const calls = project.server.calls.length;

  expect((await project.run(...stop.split(" "))).code).toBe(0);

  expect(isAlive(child)).toBe(false);
  expect((await project.run("status", "--json")).json.running).toEqual([]);
  await project.run("stop");
  await until(() => !isAlive(daemon));
  expect([project.server.calls.length, deliveredBranches(project.repo)]).toEqual([calls, []]);
});

test("after a step's timeout, status shows nothing as running", async () => {
  const project = await smallProject(
    { planner_draft: [{ ...submit(), fault: "hang" }] },
    { config: { limits: { step_seconds: 1 } } },
  );
  expect((await project.do("Greet the world")).json.cause).toBe("timeout");
  expect((await project.run("status", "--json")).json.running).toEqual([]);
  expect(project.query("SELECT id FROM jobs WHERE status = 'running'")).toEqual([]);
});

test("with no user.name, a submodule and uncommitted work, an edit changes one line and keeps the file's form", async () => {
  const repo = makeRepo({ ...SMALL_FILES, "greeting.txt": "\uFEFFone\r\nhello\r\ntwo\nend" });
  makeRepo({ "lib.js": "recorded\n" }, join(repo, "lib"));
  chmodSync(join(repo, "greeting.txt"), 0o755);
  const base = commitFiles(repo, {});
  writeFiles(repo, { "draft.md": "mine\n" });
  const edit = tool("edit", { path: "greeting.txt", old: "hello", new: "hello world" });
  const project = await smallProject({ developer_build: [edit, submit()] }, { repo });

  const { json, stderr } = await project.do("Greet the world", "--gate", "grep recorded lib/lib.js");

  expect(stderr).toMatch(/starts from .*HEAD/i);
  expect(git(repo, "diff", "--raw", base, json.commit)).toMatch(/^:100755 100755 \w+ \w+ M\tgreeting\.txt$/);
  expect(git(repo, "show", `${json.commit}:greeting.txt`)).toBe("\uFEFFone\r\nhello world\r\ntwo\nend");
});

test("new work starts from the current base, past a worktree and locks that a killed run left", async () => {
  const { call, pid } = hang();
  const project = await smallProject({
    developer_build: inTurn([write("stale.txt", "stale\n"), call], [write("greeting.txt", "hello world\n"), submit()]),
  });
  const first = project.start("do", "Something else", "--model", MODEL);
  await pid();
  first.child.kill("SIGKILL");
  await first.done;
  const { stateDir } = resolveWorkspace({ cwd: project.repo, env: project.env });
  const indexes = readdirSync(stateDir, { recursive: true }).filter((path) => path.endsWith("/index"));
  expect(indexes).not.toEqual([]);
  writeFiles(stateDir, Object.fromEntries([...indexes, "clone.git/index"].map((path) => [`${path}.lock`, ""])));
  const base = commitFiles(project.repo, { "mine.md": "mine\n" });
  writeFiles(project.repo, { ".git/index.lock": "" });

  const { json } = await project.do("Greet the world");

  expect(git(project.repo, "rev-parse", `${json.commit}^`)).toBe(base);
  expect(git(project.repo, "diff", "--name-only", base, json.commit)).toBe("greeting.txt");
});

test.each([
  ["the commit", "exit git commit-tree"],
  ["the start of delivery", "refs/heads/tightship/"],
])("a kill just after %s leaves one commit on one branch, and no call is repeated", async (_moment, aim) => {
  const project = await smallProject();
  const { child, done } = startWired(project, ["do", "Greet the world", "--model", MODEL], { aim });
  await done;
  expect([child.signalCode, project.steps().at(-1)]).toEqual(["SIGKILL", "qa_validation"]);
  const calls = project.server.calls.length;

  const { json } = await project.run("resume", "--json");

  expect(deliveredBranches(project.repo)).toEqual([json.branch]);
  expect(git(project.repo, "rev-list", `main..${json.branch}`)).toBe(json.commit);
  expect(project.server.calls).toHaveLength(calls);
});

test("a model's mentions, HTML and escapes stay text in Discord", async () => {
  const document = "- @everyone <b>bold</b> \u001b[2J\n=1+1\n-# small\nThe end.";
  const { discord } = await discordTeam({ planner_draft: [submit({ document })] });
  discord.dm(discord.owner, "intent: plan\nscope: Show me");
  const { content, pings } = await discord.shows(/The end\./);
  expect(pings).toEqual([]);
  expect(content).not.toMatch(/@everyone|(?<!\\)<b|^-#|[^\P{Cc}\n]/mu);
  expect(content.replace(/\\|\u200b/g, "")).toMatch(/- @everyone <b>bold<\/b>.*\n=1\+1\n-# small/);
});

async function pullProject(steps, change) {
  const repo = featureRepo({ change });
  const github = await startGitHub({ repo });
  github.addPull({ head: "feature" });
  return { github, ...(await reviewProject(steps, { repo, env: github.env })) };
}

test("a finding that cites a line outside the diff is in the comment, with no link to a line", async () => {
  const project = await pullProject({
    lens_correctness: [submit({ findings: [{ ...CENTS, quote: "refund(all);" }] })],
  });
  const { json } = await project.review("--pr", "1", "--post", "--json");
  expect(json.findings.map(({ path, line }) => [path, line ?? null])).toEqual([[CENTS.path, null]]);
  expect(project.github.comments[0].body).toContain(CENTS.message);
  expect(project.github.comments[0].body).not.toMatch(/#L\d/);
});

test("a pull request of few files and over 20,000 lines is reviewed whole", async () => {
  const change = Object.fromEntries(
    Array.from({ length: 21 }, (_, index) => [`src/part${index}.js`, `f${index}();\n`.repeat(1_000)]),
  );
  const project = await pullProject({}, change);
  const { json } = await project.review("--pr", "1", "--json", "--stance", "frugal", "--cap", "20");
  expect(json.files.map(({ reviewed }) => reviewed)).toEqual(Array(23).fill(true));
  const shown = project.server.calls.filter(({ step }) => step === "lens_correctness").map(({ text }) => text);
  expect(shown.join("").match(/^\+f\d+\(\);$/gm)).toHaveLength(21_000);
});

test.each(["=1+1", "-1+1", "+1", "@SUM(1)"])("%s stays text in a spreadsheet", (key) => {
  const row = { key, spend: {} };
  expect(metricsCsv({ by: "model", total: row, groups: [row] }).split("\n")[1]).toBe(`"'${key}",,,`);
});
