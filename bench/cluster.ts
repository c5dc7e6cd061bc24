import { readFileSync } from "node:fs";
import { submit, tool } from "../src/scripted/by-step.ts";
import { paced } from "../src/scripted/paced.ts";
import { openCluster } from "../test/cluster/cluster.ts";
import { MODEL } from "../test/support/cli.ts";
import { until } from "../test/support/processes.ts";
import { smallProject, team, write } from "../test/support/small-project.ts";
import { independentTodos, requirementFlags } from "../test/support/sprint-team.ts";
import type { Figure } from "./figure.ts";
import { installOnce } from "./install.tools.ts";

/**
 * Needs Linux, and `temporal` on PATH. Temporal, the daemon and the workers
 * share this machine and talk over loopback. Answers are scripted, the sandbox is off and the gate is `true`.
 * Each daemon first serves a request for each worker, so that nothing is being loaded while it is timed.
 */

const TODOS = 16;
const SLOW_CALL_MS = 3_000;
const EXTRA_CALLS = 60;
const WORK = ["--json", "--gate", "true", "--model", MODEL];
const config = {
  sprint: { max_items: TODOS },
  caps: { sprint: 100, request: 100, day: 1_000 },
  limits: { calls_per_step: 200 },
};

/** CPU time of a process and of the children that it has waited for, which here are git. */
function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * 10, 0);
}

async function openTeam(workers: number) {
  let script = team();
  const options = { config, script: (call) => script(call) };
  const project =
    workers > 0
      ? await openCluster({}, { ...options, cluster: { lease_seconds: 30 } })
      : await smallProject({}, options);
  const daemon = project.start("run");
  await until(() => daemon.output.stdout.includes("Started for"));
  const started = Array.from({ length: workers }, (_, index) =>
    project.worker(`w${index}`, { flags: ["--slots", "1"] }),
  );
  await Promise.all(started.map((worker) => worker.said("Ready")));

  async function time(next, ...args: string[]) {
    script = next;
    const [since, cpu] = [performance.now(), cpuMs(daemon.child.pid)];
    const { json } = await project.run(...args, ...WORK);
    if (json.status !== "completed") throw new Error(json.reason);
    const [{ jobs }] = project.query(
      `SELECT count(*) AS jobs FROM jobs WHERE work = '${json.id}' AND (role IS NOT NULL OR name IN ('baseline', 'gates'))`,
    );
    return { ms: performance.now() - since, cpu: cpuMs(daemon.child.pid) - cpu, jobs };
  }
  await Promise.all(Array.from({ length: Math.max(workers, 1) }, () => time(team(), "do", "Warm up")));

  return {
    time,
    sprint: (delayMs: number, parallel: number) =>
      time(
        paced(team(independentTodos(TODOS)), delayMs),
        "sprint",
        "start",
        "--yes",
        "--wait",
        "--parallel",
        String(parallel),
        ...requirementFlags(TODOS),
      ),
    async close() {
      for (const { child, done } of [...started, daemon]) child.kill("SIGTERM") && (await done);
      await project.temporal?.kill();
    },
  };
}

async function withTeam<Value>(workers: number, use: (team: Awaited<ReturnType<typeof openTeam>>) => Promise<Value>) {
  const opened = await openTeam(workers);
  return use(opened).finally(opened.close);
}

/** A developer who reads a file and changes one by turns, so that every second call is followed by a snapshot. */
function busyDeveloper(calls: number) {
  const turn = (index) =>
    index % 2 ? tool("read", { path: "greeting.txt" }) : write("greeting.txt", `hello ${index}\n`);
  return team({ developer_build: Array.from({ length: calls + 1 }, (_, index) => turn(index)).concat(submit()) });
}

export async function run(): Promise<Figure[]> {
  installOnce("sdk");
  const local = await withTeam(0, ({ sprint }) => sprint(0, 1));
  const { remote, short, long } = await withTeam(1, async ({ sprint, time }) => ({
    remote: await sprint(0, 1),
    short: await time(busyDeveloper(0), "do", "Greet"),
    long: await time(busyDeveloper(EXTRA_CALLS), "do", "Greet"),
  }));
  const one = await withTeam(1, ({ sprint }) => sprint(SLOW_CALL_MS, 8));
  const four = await withTeam(4, ({ sprint }) => sprint(SLOW_CALL_MS, 8));
  return [
    { name: `${TODOS} todos at ${SLOW_CALL_MS / 1000} s a call, one 1-slot worker`, value: one.ms / 1000, unit: "s" },
    { name: "Speed-up with 4 of them", value: one.ms / four.ms, unit: "x", baseline: 1, target: { atLeast: 3 } },
    { name: "Time added to a job that goes to a worker", value: (remote.ms - local.ms) / remote.jobs, unit: "ms" },
    { name: "Coordinator's CPU time for such a job", value: remote.cpu / remote.jobs, unit: "ms" },
    { name: "And for each further model call", value: (long.cpu - short.cpu) / EXTRA_CALLS, unit: "ms" },
  ];
}
