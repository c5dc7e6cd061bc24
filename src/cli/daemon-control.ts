import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ensureWorkspace, type Workspace } from "../config/workspace.ts";
import { dial, findWriter, type Hello, writeLine } from "../coordinator/wire.ts";
import { UsageError } from "../errors.ts";
import { startDetached } from "../sandbox/detach.ts";
import type { Invocation } from "./invocation.ts";

export type DaemonSettings = NonNullable<Hello["daemon"]>;

export function logFolder(workspace: Workspace): string {
  return join(workspace.machineDir, "logs");
}

export async function refuseSecondWriter(workspace: Workspace): Promise<void> {
  const writer = await findWriter(workspace);
  if (writer?.daemon)
    throw new UsageError(`The daemon is already running, as process ${writer.pid}. To replace it: tightship restart`);
  if (writer?.yields) await stopWriter(workspace, (hello) => hello.yields);
  else if (writer)
    throw new UsageError(
      `Another command (process ${writer.pid}) is at work in this workspace. Start the daemon when it has ended.`,
    );
}

/** Returns once the daemon answers. If it ends first, what it printed is the error. */
export async function startDaemon({ workspace, cwd, env }: Invocation, settings: DaemonSettings): Promise<Hello> {
  await refuseSecondWriter(workspace);
  if (!workspace.exists) await (await import("../coordinator/target.ts")).findTarget(workspace, cwd, env);
  ensureWorkspace(workspace);
  mkdirSync(logFolder(workspace), { recursive: true, mode: 0o700 });
  const outputFile = join(logFolder(workspace), "start.log");
  const args = [
    process.argv[1] ?? "",
    "run",
    "--workspace-root",
    workspace.root,
    "--detached",
    JSON.stringify(settings),
  ];
  let ended = false;
  void startDetached({ args, cwd, env, outputFile }).ended.then(() => {
    ended = true;
  });
  while (!ended) {
    const writer = await findWriter(workspace);
    if (writer?.daemon) return writer;
    await sleep(25);
  }
  throw new UsageError(readFileSync(outputFile, "utf8").trim() || "The daemon ended as it started.");
}

/** Returns the daemon that was stopped, once it has let go of the workspace. Any version understands this message. */
export function stopDaemon(workspace: Workspace): Promise<Hello | undefined> {
  return stopWriter(workspace, (hello) => hello.daemon !== undefined);
}

async function stopWriter(workspace: Workspace, wanted: (hello: Hello) => boolean): Promise<Hello | undefined> {
  const connection = await dial(workspace);
  if (!connection || !wanted(connection.hello)) return void connection?.socket.destroy();
  writeLine(connection.socket, { id: 1, command: { type: "shut_down" }, env: {} });
  await once(connection.socket, "close").catch(() => {});
  return connection.hello;
}
