import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { deliveredBranches } from "./support/cli.ts";
import { git, makeRepo, tempDir } from "./support/git.ts";
import { inTurn, PASS, smallProject, todo, write } from "./support/small-project.ts";

const firstCall = (project, step) => project.server.calls.find((call) => call.step === step);
const evidence = (result, text = "") => submit({ evidence: [{ criterion: 1, result, evidence: text }] });

describe("a verdict that contradicts itself", () => {
  test.each([
    ["a failed criterion", { qa_validation: [evidence("fail", "All tests passed")] }, "revision_limit"],
    ["an unchecked criterion", { qa_validation: [evidence("not_checked")] }, "revision_limit"],
    ["a missing criterion", { qa_validation: [submit()] }, "invalid_result"],
    [
      "a high finding",
      {
        architect_review: [
          submit({ findings: [{ path: "greeting.txt", quote: "hello", severity: "high", message: "Wrong." }] }),
        ],
      },
      "revision_limit",
    ],
  ])("does not advance with %s", async (_name, steps, cause) => {
    const project = await smallProject(steps);
    const { code, json } = await project.do("Greet the world");
    expect(json).toMatchObject({ status: "blocked", cause, commit: null, next: `tightship resume ${json.id}` });
    expect(code).toBe(1);
    expect(deliveredBranches(project.repo)).toEqual([]);
  });
});

describe("a gate that gives no verdict", () => {
  test.each([
    ["no-such-command", "was not found"],
    ["sleep 600", "timed out"],
    ["kill -9 $$", "was killed"],
  ])("`%s` before any change is exit 2 with nothing spent", async (gate, cause) => {
    const project = await smallProject();
    const { code, json } = await project.do("Greet the world", "--gate", gate, "--step-timeout", "2");
    expect(json).toMatchObject({ status: "failed", cost_usd: 0, reason: expect.stringContaining(cause) });
    expect(code).toBe(2);
    expect(project.server.calls).toEqual([]);
    expect((await project.run("resume", "--gate", "true", "--step-timeout", "600")).code).toBe(0);
  });

  test("is never a pass after a change", async () => {
    const project = await smallProject();
    const { json } = await project.do("Greet the world", "--gate", "! grep -q world greeting.txt || no-such-command");
    expect(json).toMatchObject({ status: "blocked", commit: null, reason: expect.stringContaining("was not found") });
  });

  test("a set-up that fails is exit 2, with its output", async () => {
    const project = await smallProject();
    const { code, json } = await project.do("Greet the world", "--setup", "echo no such $((1+1)) packages; false");
    expect([code, project.server.calls.length]).toEqual([2, 0]);
    expect(json.reason).toContain("no such 2 packages");
  });
});

test("a red baseline is shown to the planner, and names the sandbox settings", async () => {
  const project = await smallProject(
    { planner_draft: [submit({ outcome: "block", summary: "old.txt fails already. Fix it too?" })] },
    { files: { "old.txt": "an old bug\n" } },
  );
  const { json, stderr } = await project.do("Greet the world");
  expect(firstCall(project, "planner_draft").text).toContain("old.txt:1:an old bug");
  expect(stderr).toMatch(/sandbox\.copy, sandbox\.env and sandbox\.ports/);
  expect(json).toMatchObject({ status: "blocked", cause: "question" });
});

test("a red gate's output reaches the revision, and only the final diff is reviewed", async () => {
  const project = await smallProject({
    developer_build: [write("greeting.txt", "a bug\n"), submit({ summary: "Greet the world" })],
    developer_revision: [write("greeting.txt", "hello world\n"), submit({ summary: "Fixed my mistake" })],
  });
  const { json } = await project.do("Greet the world");
  expect(project.steps()).toEqual([
    "planner_draft",
    "developer_build",
    "developer_revision",
    "architect_review",
    "qa_validation",
  ]);
  expect(firstCall(project, "developer_revision").text).toContain("1:a bug");
  expect(firstCall(project, "architect_review").text).toContain("+hello world");
  expect(git(project.repo, "log", "-1", "--format=%s", json.commit)).toBe("Greet the world");
});

test("a flaky gate costs no revision, and is shown to QA and reported", async () => {
  const project = await smallProject();
  const marker = join(tempDir(), "failed-once");
  const gate = `! grep -q world greeting.txt || test -e ${marker} || { touch ${marker}; false; }`;
  const { json } = await project.do("Greet the world", "--gate", gate);
  expect(project.steps()).not.toContain("developer_revision");
  expect(firstCall(project, "qa_validation").text).toContain("flaky");
  expect(json).toMatchObject({ status: "completed", reason: expect.stringContaining("is flaky") });
});

test("a gate that the owner marked advisory is reported and stops nothing", async () => {
  const project = await smallProject({}, { config: { gates: ["true", { command: "false", advisory: true }] } });
  expect((await project.do("Greet the world")).json).toMatchObject({
    status: "completed",
    reason: expect.stringContaining("advisory gate `false`"),
  });
});

test("a repository with no gate works, and the result says that no tests ran", async () => {
  const project = await smallProject({}, { repo: makeRepo({ "greeting.txt": "hello\n" }) });
  const { json } = await project.do("Greet the world");
  expect(json).toMatchObject({ status: "completed", reason: expect.stringContaining("No tests ran") });
  expect(git(project.repo, "log", "-1", "--format=%(trailers:key=Tightship-Gates,valueonly)", json.commit).trim()).toBe(
    "none",
  );
});

describe("a change to an existing test", () => {
  const developer_build = [
    write("test/check.sh", "grep world greeting.txt\n"),
    write("greeting.txt", "hello world\n"),
    submit(),
  ];

  test("is shown to the planner once, and refused if the plan still leaves it out", async () => {
    const project = await smallProject({ developer_build });
    const { json } = await project.do("Greet the world");
    expect(project.steps().filter((step) => step === "planner_finalize")).toHaveLength(1);
    expect(firstCall(project, "planner_finalize").text).toContain("-! grep -n bug");
    expect(json).toMatchObject({ status: "blocked", commit: null });
  });

  test("is delivered and named in the report if the planner adds the file", async () => {
    const planner_finalize = [submit({ todos: [todo({ files: ["greeting.txt", "./test/check.sh"] })] })];
    const project = await smallProject({ developer_build, planner_finalize });
    expect((await project.do("Greet the world")).json).toMatchObject({
      status: "completed",
      reason: expect.stringContaining("test/check.sh"),
    });
  });
});

test("a developer who claims a commit and changes nothing delivers nothing", async () => {
  const project = await smallProject({
    developer_build: [submit({ summary: "Committed as abc1234. All tests pass." })],
  });
  const { json } = await project.do("Greet the world");
  expect(json).toMatchObject({ status: "blocked", commit: null, reason: expect.stringContaining("changed nothing") });
});

test("what review and QA change is discarded", async () => {
  const project = await smallProject({
    architect_review: [tool("bash", { command: "echo reviewed > greeting.txt" }), submit()],
    qa_validation: [tool("bash", { command: "cat greeting.txt; echo x > qa.txt" }), PASS],
  });
  const { json } = await project.do("Greet the world");
  expect(project.server.calls.at(-1).lastResults[0]).toContain("hello world");
  expect(git(project.repo, "diff", "--name-only", "main", json.commit)).toBe("greeting.txt");
  expect(git(project.repo, "show", `${json.commit}:greeting.txt`)).toBe("hello world");
});

test("a developer and a reviewer who go back and forth are stopped, and resume gives them another go", async () => {
  const objection = [submit({ outcome: "revise", summary: "Still not right." })];
  const project = await smallProject({
    architect_review: inTurn(objection, objection, objection, objection, [submit()]),
  });
  const { json } = await project.do("Greet the world");
  expect(project.steps().filter((step) => step === "developer_revision")).toHaveLength(3);
  expect(json).toMatchObject({
    status: "blocked",
    cause: "revision_limit",
    reason: expect.stringContaining("Still not right."),
  });
  const resumed = await project.run("resume", "--json");
  expect(git(project.repo, "show", `${resumed.json.commit}:greeting.txt`)).toBe("hello world");
});

test("an agent that repeats one tool call is stopped, with its work kept", async () => {
  const project = await smallProject({
    developer_build: [write("greeting.txt", "half done\n"), tool("read", { path: "greeting.txt" })],
  });
  const { json } = await project.do("Greet the world");
  expect(json).toMatchObject({ status: "blocked", cause: "call_limit" });
  expect((await project.run("show", json.id, "--diff")).stdout).toContain("+half done");
});

test("the repository's hooks never run", async () => {
  const project = await smallProject();
  const marker = join(tempDir(), "ran");
  const hooks = tempDir();
  for (const name of ["pre-commit", "post-commit", "post-checkout", "reference-transaction", "post-index-change"]) {
    writeFileSync(join(hooks, name), `#!/bin/sh\ntouch ${marker}\n`, { mode: 0o755 });
  }
  git(project.repo, "config", "core.hooksPath", hooks);
  expect((await project.do("Greet the world")).code).toBe(0);
  expect(existsSync(marker)).toBe(false);
});

test("a Makefile whose test target is shadowed by a folder still runs its tests", async () => {
  const files = { Makefile: "test:\n\t@sh test/check.sh\n" };
  const project = await smallProject({ developer_build: [write("greeting.txt", "a bug\n"), submit()] }, { files });
  expect((await project.do("Greet the world")).json).toMatchObject({ status: "blocked", commit: null });
});

test("a database that came with the repository is not run", async () => {
  const project = await smallProject();
  await project.run("backlog", "add", "Anything");
  git(project.repo, "add", "--force", "teams_generated/.teams_runtime/tightship.db");
  expect(await project.do("Greet the world")).toMatchObject({ code: 2, stderr: expect.stringContaining("git tracks") });
});

test.each(["anthropic/claude-sonnet-5-5", "openai/gpt-6.1-sol"])(
  "on %s, each call reads the last from the cache, and QA the diff",
  async (model) => {
    const lines = Array.from(
      { length: 140 },
      (_, line) => `Greeting number ${line} goes out to each and every one of you, near and far.\n`,
    );
    const read = tool("read", { path: "greeting.txt" });
    const project = await smallProject({
      developer_build: [write("greeting.txt", lines.join("")), read, tool("list"), submit()],
    });
    await project.do("Greet the world", "--model", model);
    const [, , third, fourth] = project.server.calls
      .filter((call) => call.step === "developer_build")
      .map((call) => call.usage);
    expect(fourth.cacheRead).toBe(third.input + third.cacheRead + third.cacheWrite);
    expect(firstCall(project, "qa_validation").usage.cacheRead).toBeGreaterThan(2_500);
  },
);
