import { readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { splitLines } from "../sandbox/lines.ts";
import type { Command, Receipt } from "./commands.ts";
import type { Daemon } from "./handlers.ts";
import type { Update } from "./updates.ts";

/** The local API: one JSON value a line, over a Unix socket that only the owner can reach. */

/** Room for the largest diff that a review takes. */
const MAX_LINE_BYTES = 80 << 20;

export interface Hello {
  type: "hello";
  version: string;
  pid: number;
  daemon?: Pick<Daemon, "options" | "relayTransport">;
  /** It stops at `shut_down`, so that a daemon can take its work over. */
  yields: boolean;
  /** The work that it is running. */
  active: string[];
}

export type CommandMessage = { id: number; command: Command; env: Env };

/** After `only_watch`, the connection no longer keeps a writer that has no work from stopping. */
export type ClientMessage = CommandMessage | { only_watch: true };

export type HostMessage =
  | Hello
  /** `settled` says that the work already has nothing running, so no update will say so. */
  | { type: "receipt"; id: number; receipt: Receipt; settled: boolean }
  | { type: "error"; id: number; message: string; exitCode: number }
  | { type: "update"; update: Update };

/** Holds the socket's path, since the socket itself must stay out of deep folders: its path has about 100 bytes. */
export function addressFile(workspace: Workspace): string {
  return join(workspace.machineDir, "socket-path");
}

export function writeLine(socket: Socket, message: ClientMessage | HostMessage): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** The writer would only hang up on a line that is too long, so the sender says why. */
export function writeCommand(socket: Socket, message: CommandMessage): void {
  if (Buffer.byteLength(JSON.stringify(message)) > MAX_LINE_BYTES)
    throw new UsageError(`The command is over ${MAX_LINE_BYTES >> 20} MiB. Send fewer attachments, or a smaller diff.`);
  writeLine(socket, message);
}

/** A line that is too long or is no JSON object ends the connection: it is not from Tightship. */
export function readLines<Message>(socket: Socket, onMessage: (message: Message) => void): void {
  const hangUp = () => void socket.destroy();
  const onLine = (line: string) => {
    let message: Message;
    try {
      message = JSON.parse(line);
    } catch {
      return hangUp();
    }
    if (typeof message === "object" && message !== null) onMessage(message);
    else hangUp();
  };
  socket.on("data", splitLines(onLine, { maxBytes: MAX_LINE_BYTES, onTooLong: hangUp }).add);
}

/** Undefined if no writer is alive. A writer that has said hello stays until the connection ends, or it is stopped. */
export function dial(
  workspace: Workspace,
  onMessage: (message: HostMessage) => void = () => {},
): Promise<{ socket: Socket; hello: Hello } | undefined> {
  return new Promise((resolve) => {
    let path: string;
    try {
      path = readFileSync(addressFile(workspace), "utf8");
    } catch {
      return resolve(undefined);
    }
    if (path === "") return resolve(undefined);
    const socket = connect(path);
    socket.on("error", () => {}).on("close", () => resolve(undefined));
    readLines<HostMessage>(socket, (message) => {
      if (message.type === "hello") resolve({ socket, hello: message });
      else onMessage(message);
    });
  });
}

/** Who holds the workspace now, if anyone does. */
export async function findWriter(workspace: Workspace): Promise<Hello | undefined> {
  const connection = await dial(workspace);
  connection?.socket.destroy();
  return connection?.hello;
}
