import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import manifest from "../../package.json" with { type: "json" };
import type { Env } from "../config/env.ts";
import { ensureWorkspace, type Workspace } from "../config/workspace.ts";
import { TightshipError, UsageError } from "../errors.ts";
import type { Command, Receipt } from "./commands.ts";
import type { Host, HostOptions } from "./host.ts";
import type { Update } from "./updates.ts";
import { dial, type Hello, type HostMessage, writeCommand } from "./wire.ts";

/** How long another process may hold the lock without answering, as it does while it starts or stops. */
const PATIENCE_MS = 60_000;

export interface Client {
  /** The coordinator, when it runs in this process because no other did. */
  host: Host | undefined;
  hello: Hello;
  /** `settled` resolves when the command's work has nothing running any more, or the writer has gone. */
  send(command: Command): Promise<Receipt & { settled: Promise<unknown> }>;
  /** Resolves when the work next has nothing running, or to false if the writer goes first. */
  settled(work: string): Promise<boolean>;
  subscribe(listener: (update: Update) => void): void;
  /** Resolves when the connection has ended. */
  closed: Promise<void>;
  /** If this process is the writer, waits for the work that other commands have handed it. */
  close(): Promise<void>;
}

/** Reaches the workspace's writer, and becomes it if there is none. Either way, commands go over the socket. */
export async function connectToTeam(
  workspace: Workspace,
  env: Env,
  asWriter: Omit<HostOptions, "workspace" | "env"> = {},
): Promise<Client> {
  ensureWorkspace(workspace);
  const messages = new EventEmitter<{ message: [HostMessage] }>().setMaxListeners(0);
  const onMessage = (message: HostMessage) => void messages.emit("message", message);
  let host: Host | undefined;
  let connection = await dial(workspace, onMessage);
  for (const deadline = Date.now() + PATIENCE_MS; !connection; connection = await dial(workspace, onMessage)) {
    if (Date.now() > deadline)
      throw new UsageError(`Another Tightship process holds ${workspace.root} and does not answer.`);
    await host?.done;
    host = await (await import("./host.ts")).tryHost({ ...asWriter, workspace, env });
    if (!host) await sleep(25);
  }
  const { socket, hello } = connection;
  const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()));
  // The fault is thrown by `close`, and must not count as unhandled until then.
  host?.done.catch(() => {});
  let sent = 0;

  /** Resolves to the first message for which `pick` returns something, or to undefined if the connection ends first. */
  function next<Value>(pick: (message: HostMessage) => Value | undefined): Promise<Value | undefined> {
    return new Promise((resolve) => {
      const listener = (message: HostMessage) => {
        const value = pick(message);
        if (value === undefined) return;
        messages.off("message", listener);
        resolve(value);
      };
      messages.on("message", listener);
      void closed.then(() => resolve(undefined));
    });
  }

  const settling = async (work: string | undefined) =>
    (await next(
      (message) =>
        (message.type === "update" && message.update.type === "settled" && message.update.work === work) || undefined,
    )) ?? false;

  return {
    host,
    hello,
    closed,
    settled: settling,
    async send(command) {
      if (hello.version !== manifest.version) {
        throw new UsageError(
          `Tightship ${hello.version} is running in this workspace, and this is ${manifest.version}. Run: tightship restart`,
        );
      }
      const id = ++sent;
      writeCommand(socket, { id, command, env });
      const answer = await next((message) => {
        if (!("id" in message) || message.id !== id) return undefined;
        if (message.type === "error")
          return Object.assign(new TightshipError(message.message), { exitCode: message.exitCode });
        // Listening starts here, before any later line of the same chunk is read.
        return { ...message.receipt, settled: message.settled ? Promise.resolve() : settling(message.receipt.work) };
      });
      if (answer instanceof Error) throw answer;
      if (answer) return answer;
      await host?.done;
      throw new TightshipError(
        "Tightship's running process ended before it answered. See what it took on with: tightship status",
      );
    },
    subscribe: (listener) =>
      void messages.on("message", (message) => message.type === "update" && listener(message.update)),
    async close() {
      socket.destroy();
      await host?.done;
    },
  };
}
