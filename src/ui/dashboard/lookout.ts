import { EventEmitter } from "node:events";
import { watch } from "node:fs";
import { basename } from "node:path";
import type { Env } from "../../config/env.ts";
import type { Config } from "../../config/schema.ts";
import type { Workspace } from "../../config/workspace.ts";
import type { Update } from "../../coordinator/updates.ts";
import { addressFile, type Hello } from "../../coordinator/wire.ts";
import { readStore, type Store } from "../../store/database.ts";
import { createLive, type Live } from "../live/live.ts";
import { viewerConfig } from "../live/viewer-config.ts";
import { type Watched, watchWriter } from "../live/watch-writer.ts";

/** A view of the workspace that outlasts its writers. It holds no lock, so it is in no command's way. */
export interface Lookout {
  workspace: Workspace;
  env: Env;
  live: Live;
  /** Reads the database as one snapshot. */
  read<Value>(query: (store: Store) => Value): Value;
  config(): Config;
  writer(): Hello | undefined;
  /** Goes up whenever the store may have changed. */
  version(): number;
  changes: EventEmitter<{ change: [] }>;
  close(): void;
}

export async function openLookout(workspace: Workspace, env: Env): Promise<Lookout> {
  const changes = new EventEmitter<{ change: [] }>().setMaxListeners(0);
  let config = await viewerConfig(workspace, env);
  let watched: Watched | undefined;
  let version = 0;
  let closed = false;

  function read<Value>(query: (store: Store) => Value): Value {
    const store = readStore(workspace.databaseFile);
    try {
      return store.transaction(() => query(store));
    } finally {
      store.close();
    }
  }
  const live = createLive({ read, config: () => config });

  function take(update: Update): void {
    live.take(update);
    if (update.type !== "activity") version++;
    changes.emit("change");
  }

  /** A writer may come and go before it is reached, so the store counts as changed either way. */
  async function lookAgain(): Promise<void> {
    config = await viewerConfig(workspace, env, config);
    if (!watched) {
      watched = await watchWriter(workspace);
      if (closed) return watched?.close();
      live.reset(watched?.hello.active ?? []);
      watched?.subscribe((update) => (update.type === "settings" ? queueLook() : take(update)));
      void watched?.closed.then(() => {
        watched = undefined;
        queueLook();
      });
    }
    take({ type: "settings", work: "" });
  }

  let looking = lookAgain();
  function queueLook(): void {
    // What a failed look met is met again, and reported, by the next request.
    if (!closed) looking = looking.then(lookAgain).catch(() => {});
  }
  const watcher = watch(workspace.machineDir, (_event, name) => {
    if (name === basename(addressFile(workspace))) queueLook();
  }).on("error", () => {});
  const close = () => {
    closed = true;
    watcher.close();
    watched?.close();
  };
  await looking.catch((error) => {
    close();
    throw error;
  });

  return {
    ...{ workspace, env, live, read, changes, close },
    config: () => config,
    writer: () => watched && { ...watched.hello, active: live.active() },
    version: () => version,
  };
}
