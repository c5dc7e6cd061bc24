import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { reapLeftovers } from "../sandbox/reap.ts";
import type { RunJob } from "../steps/order.ts";
import { runJob } from "../steps/run-job.ts";
import { openStore } from "../store/database.ts";
import { stopRunningJobs } from "../store/jobs.ts";
import { abandonCalls } from "../store/ledger.ts";
import { type Clock, systemClock } from "./clock.ts";
import type { Command, Receipt } from "./commands.ts";
import { handle, type Team } from "./handlers.ts";
import type { Runtime } from "./runtime.ts";
import { createScheduler } from "./scheduler.ts";
import { settingsSource } from "./settings.ts";
import type { Update } from "./updates.ts";

export interface Coordinator extends Team {
  command(command: Command, env?: Env): Promise<Receipt>;
  close(): Promise<void>;
}

export interface CoordinatorOptions {
  workspace: Workspace;
  env: Env;
  clock?: Clock;
  /** Where jobs run. In this process by default. */
  runJob?: RunJob;
  /** Told of an error after which nothing more can be stored. */
  onFault(error: unknown): void;
}

/** The one writer. The caller holds the workspace lock. */
export async function openCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { workspace, env } = options;
  await reapLeftovers(workspace);
  const store = openStore(workspace.databaseFile);
  store.transaction(() => {
    stopRunningJobs(store);
    abandonCalls(store);
  });
  const listeners = new Set<(update: Update) => void>();
  const runtime: Runtime = {
    workspace,
    store,
    clock: options.clock ?? systemClock,
    runJob: options.runJob ?? runJob,
    settings: settingsSource(workspace, env),
    publish(update) {
      for (const listener of [...listeners]) listener(update);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  const team = { runtime, scheduler: createScheduler(runtime, options.onFault) };
  return {
    ...team,
    command: (command, commandEnv) => handle(team, command, commandEnv),
    async close() {
      await team.scheduler.stop();
      store.close();
    },
  };
}
