import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import type { Workspace } from "../config/workspace.ts";
import { messageOf, TightshipError } from "../errors.ts";
import { tryLock } from "../store/lock.ts";
import { type Coordinator, type CoordinatorOptions, openCoordinator } from "./coordinator.ts";
import type { Daemon } from "./handlers.ts";
import { addressFile, type ClientMessage, type CommandMessage, readLines, writeLine } from "./wire.ts";

const SOCKET_FOLDER = "tightship-socket-";
/** A viewer that is this far behind misses activity, and one that is far further behind is dropped. */
const BEHIND_BYTES = 1 << 20;
const HOPELESS_BYTES = 16 << 20;

export interface Host {
  coordinator: Coordinator;
  /** Resolves when the lock has been released, and rejects if a fault was the reason. */
  done: Promise<void>;
  stop(): void;
  /** Throws the fault that is stopping it, if one is. */
  throwIfFaulty(): void;
}

export interface HostOptions extends Omit<CoordinatorOptions, "onFault" | "daemon"> {
  daemon?: Omit<Daemon, "stop">;
  /** Gives way to a daemon that is started, unless a command is following work here. */
  yields?: boolean;
}

/**
 * Takes the workspace lock and serves the socket, or returns undefined if another process has it.
 * Unless it is the daemon, it stops once it has no work and no client.
 */
export async function tryHost(options: HostOptions): Promise<Host | undefined> {
  const { workspace } = options;
  const lock = tryLock(workspace);
  if (!lock) return undefined;
  const stopping = new AbortController();
  const stopped = once(stopping.signal, "abort");
  let fault: unknown;
  const onFault = (error: unknown) => {
    fault ??= error;
    stopping.abort();
  };
  const daemon = options.daemon && { ...options.daemon, stop: () => stopping.abort() };
  const coordinator = await openCoordinator({ ...options, daemon, onFault }).catch((error) => {
    lock.release();
    throw error;
  });

  const clients = new Set<Socket>();
  const watchers = new WeakSet<Socket>();
  const senders = new WeakSet<Socket>();
  const followers = () => [...clients].filter((socket) => !watchers.has(socket)).length;
  let commands = 0;
  const stopIfIdle = () => {
    if (!daemon && followers() + commands + coordinator.scheduler.active().length === 0 && !coordinator.busy())
      stopping.abort();
  };
  const server = createServer((socket) => {
    if (stopping.signal.aborted) return void socket.destroy();
    clients.add(socket);
    socket.on("error", () => {});
    socket.on("close", () => {
      clients.delete(socket);
      stopIfIdle();
    });
    writeLine(socket, {
      type: "hello",
      version: manifest.version,
      pid: process.pid,
      daemon: daemon && { options: daemon.options, relayTransport: daemon.relayTransport },
      yields: options.yields === true && ![...clients].some((client) => senders.has(client)),
      active: coordinator.scheduler.active(),
    });
    readLines<ClientMessage>(socket, async (message) => {
      if ("only_watch" in message) watchers.add(socket);
      else if (options.yields && message.command?.type === "shut_down") stopping.abort();
      else {
        senders.add(socket);
        commands++;
        await answer(coordinator, socket, message);
        commands--;
      }
      stopIfIdle();
    });
  });
  coordinator.runtime.subscribe((update) => {
    for (const socket of clients) {
      if (socket.writableLength > HOPELESS_BYTES) socket.destroy();
      else if (update.type !== "activity" || socket.writableLength < BEHIND_BYTES)
        writeLine(socket, { type: "update", update });
    }
    if (update.type === "settled" || update.type === "idle") setImmediate(stopIfIdle);
  });

  const done = stopped.then(async () => {
    server.close();
    await coordinator.close();
    removeSocket(workspace);
    lock.release();
    for (const socket of clients) socket.destroySoon();
    if (fault) throw fault;
  });
  try {
    removeSocket(workspace);
    const path = join(tmpdir(), SOCKET_FOLDER + randomBytes(6).toString("hex"), "s");
    // Noted before it is made, so that the next writer can remove it whenever this one dies.
    writeFileSync(addressFile(workspace), path);
    mkdirSync(dirname(path), { mode: 0o700 });
    await once(server.listen(path), "listening");
    // A dashboard watches this file, and may have dialled before there was anyone to answer.
    utimesSync(addressFile(workspace), new Date(), new Date());
  } catch (error) {
    onFault(error);
    await done;
  }
  return {
    coordinator,
    done,
    stop: () => stopping.abort(),
    throwIfFaulty() {
      if (fault) throw fault;
    },
  };
}

async function answer(coordinator: Coordinator, socket: Socket, { id, command, env }: CommandMessage): Promise<void> {
  try {
    const receipt = await coordinator.command(command, env);
    const settled = receipt.work === undefined || !coordinator.scheduler.active().includes(receipt.work);
    writeLine(socket, { type: "receipt", id, receipt, settled });
  } catch (error) {
    writeLine(socket, {
      type: "error",
      id,
      message: messageOf(error),
      exitCode: error instanceof TightshipError ? error.exitCode : 1,
    });
  }
}

function removeSocket(workspace: Workspace): void {
  const file = addressFile(workspace);
  if (!existsSync(file)) return;
  const folder = dirname(readFileSync(file, "utf8"));
  if (basename(folder).startsWith(SOCKET_FOLDER)) rmSync(folder, { recursive: true, force: true });
  rmSync(file);
}
