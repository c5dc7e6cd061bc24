import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submit, tool } from "../../src/scripted/by-step.ts";
import { openPage } from "../support/browser.ts";
import { checkoutState } from "../support/cli.ts";
import { startDashboard } from "../support/dashboard.ts";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../support/git.ts";
import { until } from "../support/processes.ts";
import { SMALL_FILES, todo, write } from "../support/small-project.ts";
import { openCluster, repeatedCalls, TOKEN, trap } from "./cluster.ts";

const callOf = (cluster, step, turn = 0) =>
  cluster.server.calls.find((call) => call.step === step && call.turn === turn);
const BUILD = [write("greeting.txt", "hello world\n"), submit()];

test("a worker gets the owner's notes, skills, attachments, ignored files and submodules, and keeps none of the work", async () => {
  const origin = makeRepo({ ...SMALL_FILES, ".gitignore": "local/\n" });
  commitFiles(origin, { "later.md": "So that there is history to leave out.\n" });
  const repo = tempDir();
  git(repo, "clone", "--quiet", "--depth=1", `file://${origin}`, ".");
  git(
    repo,
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    makeRepo({ "lib.md": "From the submodule.\n" }),
    "lib",
  );
  git(repo, "commit", "--quiet", "--message", "Add a submodule");
  writeFiles(repo, { "local/seed.md": "From an ignored file.\n" });
  symlinkSync("seed.md", join(repo, "local/link.md"));
  const look = "cat local/link.md lib/lib.md; .tightship-skills/greet/run.sh; git log --format=%s; env";
  const cluster = await openCluster(
    { developer_build: [tool("bash", { command: look }), ...BUILD] },
    { repo, config: { sandbox: { copy: ["local"] }, research_defaults: { files: ["market.md"] } } },
  );
  writeFiles(cluster.root, {
    "developer/AGENTS.md": "From the role's notes.",
    "developer/journal.md": "From the role's journal.",
    "developer/.agents/skills/greet/SKILL.md": "---\ndescription: From the skill.\n---\n",
    "developer/.agents/skills/greet/run.sh": "#!/bin/sh\necho From the script.\n",
    "COMMIT_POLICY.md": "From the commit policy.",
    "market.md": "From the research file.",
    "spec.md": "From the attachment.",
  });
  chmodSync(join(cluster.root, "developer/.agents/skills/greet/run.sh"), 0o755);
  const before = checkoutState(repo);
  await cluster.daemon();
  const worker = cluster.worker("a", { env: { TIGHTSHIP_SANDBOX: undefined } });
  await worker.said("Ready");

  const artifact = ["--artifact", join(cluster.root, "spec.md")];
  const { json } = await cluster.run(
    "sprint",
    "start",
    "--milestone",
    "Greet",
    ...artifact,
    "--yes",
    "--wait",
    "--json",
  );
  expect(json).toMatchObject({ status: "completed" });
  expect(git(repo, "diff", "--name-only", "HEAD", json.branch)).toBe("greeting.txt");
  expect(checkoutState(repo)).toEqual(before);
  expect(json.cost_usd).toBeCloseTo(cluster.server.bill(), 9);

  expect(callOf(cluster, "research_initial").text).toContain("From the research file.");
  expect(callOf(cluster, "planner_draft").text).toContain("From the attachment.");
  for (const source of ["role's notes", "role's journal", "skill", "commit policy"])
    expect(callOf(cluster, "developer_build").text).toContain(`From the ${source}.`);
  const [seen] = callOf(cluster, "developer_build", 1).lastResults;
  expect(seen).toContain(
    "From an ignored file.\nFrom the submodule.\nFrom the script.\nAdd a submodule\nChange files\n",
  );
  expect(seen).not.toMatch(/dummy-/);

  const states = join(worker.home, ".local/state/tightship");
  const state = join(states, readdirSync(states)[0]);
  await until(() => readdirSync(join(state, "worktrees")).length === 0 && !existsSync(join(state, "scratch", json.id)));

  const doctor = await cluster.run("doctor");
  expect(doctor).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/workers +a; online; 0 of 2 busy; anthropic-api/),
  });
  expect((await cluster.run("status")).stdout).toMatch(/Workers\n +a +online +0 of 2 busy +anthropic-api, gates\n/);
});

test("Temporal's history holds no secret, prompt or source text, whether jobs succeed, fail, time out or are cancelled", async () => {
  const [slow, cancelled] = [trap(), trap()];
  const answers = [
    () => write("greeting.txt", "a bug in CANARY source\n"),
    () => ({ fault: { status: 400 } }),
    (call) => slow.hold(call, submit()),
    (call) => cancelled.hold(call, submit()),
  ];
  const cluster = await openCluster(
    { developer_build: (call) => answers.shift()(call) },
    { files: { "notes.md": "CANARY in the repository" }, config: { gates: ["echo CANARY gate"] } },
  );
  await cluster.daemon();
  cluster.worker("a");
  const failed = (await cluster.do("Do the CANARY task", "--stance", "frugal")).json;
  expect(failed).toMatchObject({ status: "failed", cause: "rejected" });

  const resumed = cluster.start("resume", failed.id, "--json", "--step-timeout", "10");
  await cancelled.caught;
  expect(resumed.output.stderr).toContain("did not finish within 10 s");
  expect((await cluster.run("cancel", failed.id, "--json")).json.status).toBe("cancelled");
  expect(cluster.query("SELECT 1 FROM ledger WHERE status = 'reserved'")).toEqual([]);

  const history = await cluster.temporal.history();
  expect(history).toMatch(new RegExp(`${failed.id}/1/.*CANCEL_REQUESTED.*"dispatch"`, "s"));
  expect(history).not.toMatch(new RegExp(`CANARY|${TOKEN}|dummy-key|greeting|Greet|sonnet|did not finish|refused`));
});

test("work waits for Temporal, and for a worker with its backend, says so, and loses no time of its own", async () => {
  const midway = trap();
  const cluster = await openCluster(
    { developer_build: (call) => (call.turn === 1 ? midway.hold(call, BUILD[1]) : BUILD[0]) },
    { temporalUp: false },
  );
  const gatesOnly = cluster.worker("gates", { flags: ["--backend", "none"] });
  const work = cluster.startDo("--step-timeout", "20");
  await until(() => work.output.stderr.includes("baseline waits. Temporal at"));
  await gatesOnly.said("cannot be used");
  expect((await cluster.status()).cluster.problems.join()).toContain(cluster.temporal.address);
  await cluster.temporal.start();

  await until(() => work.output.stderr.includes("waits. No worker that is online has anthropic-api"));
  expect((await cluster.status()).cluster.waiting).toMatchObject([{ needs: "anthropic-api", served: false }]);
  expect(await cluster.run("doctor")).toMatchObject({ code: 2, stdout: expect.stringContaining("has anthropic-api") });
  const { page } = await openPage((await startDashboard(cluster)).url);
  await page.getByText("No worker that is online has anthropic-api").waitFor();
  cluster.worker("models");
  await page.getByText("anthropic-api, gates, no sandbox").waitFor();
  await page.close();

  await midway.caught;
  await cluster.temporal.kill();
  midway.release();
  await until(() => work.output.stderr.includes("gates waits. Temporal at"));
  await cluster.temporal.start();
  const { code, json } = await work.done;
  expect([code, json.status, repeatedCalls(cluster)]).toEqual([0, "completed", []]);
});

test("a worker drains on SIGTERM, a restart repeats nothing, and no call is made without the coordinator or past the cap", async () => {
  const [planning, building] = [trap(), trap()];
  const cluster = await openCluster({
    planner_draft: (call) => planning.hold(call, submit({ todos: [todo()] })),
    developer_build: (call) => (call.turn === 0 ? building.hold(call, BUILD[0]) : BUILD[1]),
  });
  let daemon = await cluster.daemon();
  const leaving = cluster.worker("a");
  const capped = await cluster.startDo("--cap", "0.001").done;
  expect([capped.code, cluster.server.calls]).toEqual([3, []]);
  const { id } = capped.json;
  cluster.start("resume", id, "--cap", "2");

  await planning.caught;
  leaving.child.kill("SIGTERM");
  await until(async () => (await cluster.status()).cluster.workers[0].state === "draining");
  planning.release();
  expect(await leaving.done).toMatchObject({ code: 0, stdout: expect.stringContaining("planner_draft: done") });
  expect(cluster.steps()).toEqual(["planner_draft"]);

  const next = cluster.worker("b");
  await building.caught;
  daemon.child.kill("SIGTERM");
  expect((await daemon.done).code).toBe(0);
  building.release();
  await next.said("cannot be reached");
  expect((await cluster.status()).cluster.workers).toMatchObject([{ name: "b", state: "unknown" }]);
  expect(cluster.server.calls).toHaveLength(2);

  daemon = await cluster.daemon();
  expect(await cluster.ended(id)).toMatchObject({ status: "completed" });
  expect(next.output.stdout.match(/developer_build: started/g)).toHaveLength(1);
  expect(repeatedCalls(cluster)).toEqual([]);
  expect((await cluster.run("show", id, "--json")).json.cost_usd).toBeCloseTo(cluster.server.bill(), 9);

  await cluster.temporal.kill();
  for (const { child } of [next, daemon]) child.kill("SIGTERM");
  expect([(await next.done).code, (await daemon.done).code]).toEqual([0, 0]);
});
