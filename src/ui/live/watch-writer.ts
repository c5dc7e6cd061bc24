import { once } from "node:events";
import type { Workspace } from "../../config/workspace.ts";
import type { Update } from "../../coordinator/updates.ts";
import { dial, type Hello, writeLine } from "../../coordinator/wire.ts";

export interface Watched {
  hello: Hello;
  /** Updates that came before this is called are given first. */
  subscribe(listener: (update: Update) => void): void;
  closed: Promise<unknown>;
  close(): void;
}

/** Listens to the workspace's writer, if there is one, without keeping it from ending. */
export async function watchWriter(workspace: Workspace): Promise<Watched | undefined> {
  const early: Update[] = [];
  let hear = (update: Update) => void early.push(update);
  const connection = await dial(workspace, (message) => message.type === "update" && hear(message.update));
  if (!connection) return undefined;
  const { socket, hello } = connection;
  writeLine(socket, { only_watch: true });
  return {
    hello,
    subscribe(listener) {
      hear = (update) => void listener(update);
      for (const update of early.splice(0)) hear(update);
    },
    closed: once(socket, "close").catch(() => {}),
    close: () => void socket.destroy(),
  };
}
