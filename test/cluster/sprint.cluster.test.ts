import { expect, test } from "vitest";
import { MODEL } from "../support/cli.ts";
import { git } from "../support/git.ts";
import { until } from "../support/processes.ts";
import { smallProject, write } from "../support/small-project.ts";
import { independentTodos, requirementFlags, todoOf } from "../support/sprint-team.ts";
import { latch, nameOf, openCluster, repeatedCalls, trap } from "./cluster.ts";

const CAP = 2;
const SLOTS = ["--slots", "3"];
const SPRINT = ["sprint", "start", "--yes", "--json", "--model", MODEL, "--parallel", "3", ...requirementFlags(8)];

test("a sprint outlives a killed worker, a paused one and a killed coordinator", { timeout: 400_000 }, async () => {
  const steps = independentTodos(8);
  // Each fault strikes a developer who has written a file and not yet reported. Later todos wait for their fault's turn.
  const traps = { 1: trap(), 4: trap(), 7: trap() };
  const [afterKill, afterPause] = [latch(), latch()];
  const cluster = await openCluster({
    ...steps,
    async developer_build(call) {
      const number = todoOf(call);
      await (number >= 7 ? afterPause : number >= 4 && afterKill).opened;
      const answer = steps.developer_build(call);
      return call.turn === 1 && traps[number] ? traps[number].hold(call, answer) : answer;
    },
  });
  const local = smallProject(steps).then(async (project) => ({
    project,
    ...(await project.run(...SPRINT, "--wait")).json,
  }));
  const { calls } = cluster.server;
  const madeAgain = (call) => until(() => calls.find((other) => other !== call && nameOf(other) === nameOf(call)));
  /** The newest call of each step that a worker has begun, which is all that it can have in flight. */
  const newestOf = (worker) =>
    new Map(calls.filter((call) => cluster.workerOf(call) === worker).map((call) => [call.work, call])).values();

  let daemon = await cluster.daemon();
  await Promise.all(["a", "b"].map((name) => cluster.worker(name, { flags: SLOTS }).said("Ready")));
  const { id } = (await cluster.run(...SPRINT, "--cap", String(CAP))).json;

  const first = await traps[1].caught;
  const killed = cluster.workerOf(first);
  killed.child.kill("SIGKILL");
  await killed.done;
  traps[1].release();
  const takenOver = await madeAgain(first);
  const inFlight = [...newestOf(killed)];
  expect(cluster.workerOf(takenOver)).not.toBe(killed);
  await cluster.worker(killed.name, { flags: SLOTS }).said("Ready");
  afterKill.open();

  const second = await traps[4].caught;
  const paused = cluster.workerOf(second);
  paused.child.kill("SIGSTOP");
  traps[4].release();
  await madeAgain(second);
  inFlight.push(...newestOf(paused));
  const callsOfItsStep = () =>
    calls.filter((call) => call.work === second.work && call.step === second.step && cluster.workerOf(call) === paused);
  const beforeWaking = callsOfItsStep();
  paused.child.kill("SIGCONT");
  await paused.said("developer_build: dropped");
  afterPause.open();

  const third = await traps[7].caught;
  daemon.child.kill("SIGKILL");
  await daemon.done;
  traps[7].release();
  await cluster.workerOf(third).said("cannot be reached");
  daemon = await cluster.daemon();

  expect(await cluster.ended(id)).toMatchObject({ status: "completed" });
  const { branch } = (await cluster.run("show", id, "--json")).json;
  const { project, branch: localBranch } = await local;
  expect(git(cluster.repo, "rev-parse", `${branch}^{tree}`)).toBe(
    git(project.repo, "rev-parse", `${localBranch}^{tree}`),
  );
  expect(git(cluster.repo, "ls-tree", "--name-only", branch).match(/part-/g)).toHaveLength(8);

  const repeated = repeatedCalls(cluster);
  expect(repeated.filter((call) => !inFlight.includes(call)).map(nameOf)).toEqual([]);
  expect(repeated).not.toContain(third);
  expect(calls).toHaveLength(project.server.calls.length + repeated.length);
  expect(callsOfItsStep()).toEqual(beforeWaking);

  const [ledger] = cluster.query(
    `SELECT count(*) AS calls, total(charged_usd) AS usd, (SELECT total(settled_usd) FROM day_totals) AS day FROM ledger`,
  );
  expect(ledger.calls).toBeGreaterThanOrEqual(calls.length);
  expect(cluster.server.bill()).toBeLessThanOrEqual(ledger.usd + 1e-9);
  expect(ledger.usd).toBeLessThanOrEqual(CAP);
  expect(ledger.day).toBeCloseTo(ledger.usd, 9);
  const acrossRestart = "SELECT status FROM ledger WHERE todo = 7 AND role = 'developer' ORDER BY id DESC LIMIT 1";
  expect(cluster.query(acrossRestart)).toEqual([{ status: "measured" }]);
});

test("workers that spend at once share one cap", async () => {
  const cluster = await openCluster({
    ...independentTodos(8),
    developer_build: (call) => ({ ...write(`part-${todoOf(call)}.txt`, `${call.turn}\n`), outputTokens: 8_000 }),
  });
  for (const name of ["a", "b"]) cluster.worker(name);
  const { code, json } = await cluster.run(...SPRINT, "--wait", "--cap", "1");
  expect([code, json.cause]).toEqual([3, "cap"]);
  expect(cluster.server.bill()).toSatisfy((usd) => usd > 0.5 && usd <= 1);
  expect(json.cost_usd).toBeCloseTo(cluster.server.bill(), 9);
  expect(new Set(cluster.server.calls.map(cluster.workerOf)).size).toBe(2);
});
