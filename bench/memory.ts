import { once } from "node:events";
import { expect } from "vitest";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { dial } from "../src/coordinator/wire.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { MODEL, startCli } from "../test/support/cli.ts";
import { until } from "../test/support/processes.ts";
import { smallProject, write } from "../test/support/small-project.ts";
import type { Figure } from "./figure.ts";

/** The peak resident memory of the built CLI, which it reads from the kernel as it exits. Answers are scripted. */

const REPORT = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(REPORT)}` };

function peak(name: string, { stderr }): Figure {
  return { name, value: Number(/^peak (\d+)$/m.exec(stderr)[1]) / 1024, unit: "MiB", target: { atMost: 300 } };
}

async function withTool(name: string, command: string): Promise<Figure> {
  const developer_build = [tool("bash", { command }), write("greeting.txt", "hello world\n"), submit()];
  const project = await smallProject({ developer_build }, { env });
  const result = await project.do("Greet the world");
  expect(result.json.status).toBe("completed");
  expect(project.server.calls.flatMap(({ lastResults }) => lastResults).join()).toContain("the end");
  return peak(name, result);
}

async function onStandardInput(task: string): Promise<Figure> {
  const project = await smallProject({}, { env });
  const result = await startCli(["do", "-", "--model", MODEL], { cwd: project.repo, env: project.env, input: task })
    .done;
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("is longer than") });
  return peak("A 100 MB request on standard input", result);
}

/** The daemon has done a request first, so that it holds all that it ever loads. */
async function onSocket(name: string, task: string): Promise<Figure> {
  const project = await smallProject({}, { env });
  const daemon = project.start("run");
  await until(() => daemon.output.stdout.includes("Started for"));
  expect((await project.do("Greet the world")).code).toBe(0);
  const { socket } = await dial(resolveWorkspace({ cwd: project.repo, env: project.env }));
  socket.end(`${JSON.stringify({ id: 1, command: { type: "do", task }, env: {} })}\n`);
  await once(socket, "close").catch(() => {});
  expect((await project.run("stop", "--json")).json).toEqual({ stopped: true });
  return peak(name, await daemon.done);
}

export async function run(): Promise<Figure[]> {
  const task = "x".repeat(100_000_000);
  return [
    await withTool("A request whose tool prints one line", "echo the end"),
    await withTool("A tool that prints 1 GB", "yes a line of output | head -c 1000000000; echo the end"),
    await withTool("A tool that prints 1 GB as one line", "head -c 1000000000 /dev/zero | tr '\\0' x; echo the end"),
    await onStandardInput(task),
    await onSocket("A 100 MB request on the daemon's socket", task),
    await onSocket("The longest request that the socket reads whole", task.slice(0, (80 << 20) - 100)),
  ];
}
