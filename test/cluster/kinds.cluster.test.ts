import { join } from "node:path";
import { expect, test } from "vitest";
import { byStep, submit, tool } from "../../src/scripted/by-step.ts";
import { DIALECTS } from "../agents/dialects.ts";
import { machine, processesOf } from "../agents/machine.ts";
import { MODEL } from "../support/cli.ts";
import { git, tempDir, writeFiles } from "../support/git.ts";
import { until } from "../support/processes.ts";
import { featureRepo, finds, INJECTION, panelSteps } from "../support/review.ts";
import { SMALL_FILES, todo } from "../support/small-project.ts";
import { PROMPT, profileFile, writeAll } from "../support/squad.ts";
import { openCluster, trap } from "./cluster.ts";

test("review lenses run on a worker, for a branch and for a diff file", async () => {
  const security = (call) =>
    call.turn === 0 && call.tools.includes("read") ? tool("read", { path: "src/pay.js" }) : finds(INJECTION)(call);
  const cluster = await openCluster(
    {},
    { repo: featureRepo(), script: byStep(panelSteps({ lens_security: security })) },
  );
  const dir = tempDir();
  writeFiles(dir, { "change.diff": `${git(cluster.repo, "diff", "main", "feature")}\n` });
  await cluster.daemon();
  cluster.worker("a");

  for (const source of [["--diff", join(dir, "change.diff")], ["main..feature"]]) {
    const { json } = await cluster.run("review", ...source, "--json", "--model", MODEL);
    expect(json).toMatchObject({ status: "completed", findings: [{ path: "src/user.js", line: 2 }] });
  }
  expect(cluster.server.calls.flatMap((call) => call.lastResults).join()).toContain("charge(cents)");
});

test("a squad builds an empty folder on a worker, with the key that its config names there alone", async () => {
  const repo = tempDir();
  const autogen = "llm_config: {model: claude-sonnet-4-6, api_key: $ANTHROPIC_API_KEY, max_tokens: 1500}";
  writeFiles(repo, { "prompt.txt": PROMPT, "autogen_config.yaml": autogen, ...profileFile(["pm", "engineer"]) });
  const script = byStep({ squad_pm: [submit()], squad_engineer: [writeAll(SMALL_FILES), submit()] });
  const cluster = await openCluster({}, { repo, script });
  const worker = cluster.worker("a");

  expect((await cluster.run("squad", "--json")).json).toMatchObject({ status: "completed", merged: true });
  expect(git(repo, "show", "HEAD:greeting.txt")).toBe("hello");
  for (const call of cluster.server.calls)
    expect([cluster.workerOf(call), call.body.max_tokens]).toEqual([worker, 1500]);
});

test("a CLI's revision on another worker starts afresh, and a CLI is stopped while the coordinator is away", async () => {
  const { model, shell, submit } = DIALECTS.claude;
  const [building, revising] = [trap(), trap()];
  const fix = shell("sed -i s/bug/world/ greeting.txt");
  const cluster = await openCluster({
    planner_draft: [submit({ todos: [todo()] })],
    developer_build: (call) =>
      call.turn === 0 ? shell("echo hello bug > greeting.txt") : building.hold(call, submit()),
    developer_revision: (call) => (call.turn === 0 ? revising.hold(call, fix) : submit()),
    architect_review: [submit()],
    qa_validation: [submit({ evidence: [{ criterion: 1, result: "pass", evidence: "Read the file." }] })],
  });
  const withClaude = async (name) =>
    cluster.worker(name, { env: (await machine()).env, flags: ["--backend", "claude"] });
  const daemon = await cluster.daemon();
  const first = await withClaude("a");
  cluster.start("do", "Greet", "--model", model, "--stance", "frugal");

  await building.caught;
  first.child.kill("SIGTERM");
  await first.said("Draining");
  building.release();
  await first.done;
  const second = await withClaude("b");
  const revision = await revising.caught;
  expect(cluster.workerOf(revision)).toBe(second);
  expect(revision.text).toContain("Greet the world");
  expect(revision.text).not.toContain("echo hello bug");

  const clis = () => processesOf({ HOME: second.home }).filter((line) => !line.includes("tightship.js"));
  expect(clis()).not.toEqual([]);
  daemon.child.kill("SIGKILL");
  await until(() => clis().length === 0);
  revising.release();
  await cluster.daemon();
  const [{ id }] = cluster.query("SELECT id FROM work");
  expect(await cluster.ended(id)).toMatchObject({ status: "completed" });
  const { commit } = (await cluster.run("show", id, "--json")).json;
  expect(git(cluster.repo, "show", `${commit}:greeting.txt`)).toBe("hello world");
});
