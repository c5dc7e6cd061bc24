import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { connectToTeam } from "../src/coordinator/client.ts";
import { MODEL } from "../test/support/cli.ts";
import { until } from "../test/support/processes.ts";
import { smallProject } from "../test/support/small-project.ts";
import { type Figure, median } from "./figure.ts";

/*
 * 1,000 scripted requests go through one daemon, one after another and each on a new connection. Each is planned, built,
 * gated, validated and delivered to a branch of its own. "Start" is the median of requests 51 to 150, and "end" that of
 * the last 100. CPU time, the daemon's and its children's, shows a slow-down apart from the machine's load. The live heap,
 * read after a full collection at the end of each of those spans, shows a leak apart from the collector's timing. Linux only.
 */

const REQUESTS = 1_000;
const WARM_UP = 50;
const WINDOW = 100;
const TICK_MS = 10;
const REPORT_HEAP = 'process.on("SIGUSR2", () => { gc(); console.error("heap", process.memoryUsage().heapUsed); })';
const NODE_OPTIONS = `--expose-gc --import=data:text/javascript,${encodeURIComponent(REPORT_HEAP)}`;

function readProcess(pid: number) {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
  return {
    memory: Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    cpu: ticks.reduce((sum, count) => sum + Number(count) * TICK_MS, 0),
  };
}

export async function run(): Promise<Figure[]> {
  const project = await smallProject(
    {},
    { config: { stance: "frugal", caps: { day: 10_000 } }, env: { NODE_OPTIONS } },
  );
  const { repo: cwd, env } = project;
  const daemon = project.start("run");
  await until(() => daemon.output.stdout.includes("Started for"));
  const workspace = resolveWorkspace({ cwd, env });

  const samples = [];
  for (let number = 1; number <= REQUESTS; number++) {
    const before = { ...readProcess(daemon.child.pid), time: performance.now() };
    const client = await connectToTeam(workspace, env);
    const { settled } = await client.send({
      type: "do",
      task: `Greet world ${number}`,
      cwd,
      options: { model: MODEL },
    });
    await settled;
    const after = readProcess(daemon.child.pid);
    samples.push({ ...after, cpu: after.cpu - before.cpu, time: performance.now() - before.time });
    await client.close();
    if (number === WARM_UP + WINDOW || number === REQUESTS) daemon.child.kill("SIGUSR2");
    if (number % WINDOW === 0) process.stdout.write(`${number}: ${JSON.stringify(samples.at(-1))}\n`);
  }
  expect(project.query("SELECT status, count(*) AS count FROM work GROUP BY 1")).toEqual([
    { status: "completed", count: REQUESTS },
  ]);

  const heaps = () => [...daemon.output.stderr.matchAll(/^heap (\d+)$/gm)].map(([, bytes]) => bytes / 2 ** 20);
  await until(() => heaps().length === 2);
  const [baseline, value] = heaps();

  const compare = (name: string, field: string, unit: string, growth: number): Figure => {
    const middle = (from: number) => median(samples.slice(from, from + WINDOW).map((sample) => sample[field]));
    const baseline = middle(WARM_UP);
    const target = { atMost: baseline * growth };
    return { name: `${name}, end against start`, value: middle(REQUESTS - WINDOW), unit, baseline, target };
  };
  return [
    compare("Resident memory", "memory", "MiB", 1.1),
    { name: "Live heap, end against start", value, unit: "MiB", baseline, target: { atMost: baseline * 1.1 } },
    compare("File descriptors", "descriptors", "", 1),
    compare("Time of a request", "time", "ms", 1.5),
    compare("CPU time of a request", "cpu", "ms", 1.5),
  ];
}
