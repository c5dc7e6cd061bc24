import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { isTracked } from "../repo/checkout.ts";
import { reapLeftovers } from "../sandbox/reap.ts";
import type { RunJob } from "../steps/order.ts";
import { runJob } from "../steps/run-job.ts";
import { openStore } from "../store/database.ts";
import { stopRunningJobs } from "../store/jobs.ts";
import { pruneOrphanedJournals } from "../store/journal.ts";
import { abandonCalls } from "../store/ledger.ts";
import { keepBacklog } from "./backlog-accounts.ts";
import { type Clock, systemClock } from "./clock.ts";
import type { Command, Receipt } from "./commands.ts";
import { startDirector } from "./director.ts";
import { type Daemon, handle, type Team } from "./handlers.ts";
import { keepReviewMemory } from "./review-memory.ts";
import type { Runtime } from "./runtime.ts";
import { createScheduler } from "./scheduler.ts";
import { type Settings, settingsSource } from "./settings.ts";
import type { Update } from "./updates.ts";
import { type Witness, witnessed } from "./witness.ts";

export interface Closable {
  close(): Promise<void> | void;
}

/** What a channel is given: the store to read, updates to hear, and commands to send. */
export interface Commander extends Team {
  command(command: Command, env?: Env, witness?: Witness): Promise<Receipt>;
}

export interface Coordinator extends Commander {
  busy(): boolean;
  close(): Promise<void>;
}

export interface CoordinatorOptions {
  workspace: Workspace;
  env: Env;
  clock?: Clock;
  daemon?: Daemon;
  /** Opens the channels, before any work starts. */
  attach?(commander: Commander): Promise<Closable[]>;
  /** Where jobs run. In this process by default. */
  runJob?: RunJob;
  ownProviders?: Settings["ownProviders"];
  /** Told of an error after which nothing more can be stored. */
  onFault(error: unknown): void;
}

/** The one writer. The caller holds the workspace lock. */
export async function openCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { workspace, env } = options;
  // Stored work says how it is run, the sandbox included, so a database that came with the repository is not the owner's.
  if (await isTracked(workspace.databaseFile, env)) {
    throw new UsageError(
      `git tracks ${workspace.databaseFile}, so it is not run. If it is yours, untrack it with \`git rm --cached\`.`,
    );
  }
  await reapLeftovers(workspace);
  const store = openStore(workspace.databaseFile);
  store.transaction(() => {
    stopRunningJobs(store);
    abandonCalls(store);
    pruneOrphanedJournals(store);
  });
  const listeners = new Set<(update: Update) => void>();
  const runtime: Runtime = {
    workspace,
    store,
    clock: options.clock ?? systemClock,
    runJob: options.runJob ?? runJob,
    settings: settingsSource(
      workspace,
      env,
      ({ problem }) =>
        runtime.publish(
          problem ? { type: "notice", kind: "config", work: "", text: problem } : { type: "settings", work: "" },
        ),
      { ownProviders: options.ownProviders },
    ),
    onSave: new Set([(change) => keepBacklog(store, change), (change) => keepReviewMemory(store, change)]),
    onResume: new Set(),
    onFault: options.onFault,
    publish(update) {
      for (const listener of [...listeners]) listener(update);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  const team = { runtime, scheduler: createScheduler(runtime), daemon: options.daemon };
  const commander: Commander = {
    ...team,
    command: (command, commandEnv, witness) => handle(witness ? witnessed(team, witness) : team, command, commandEnv),
  };
  let channels: Closable[];
  try {
    await runtime.settings();
    channels = (await options.attach?.(commander)) ?? [];
  } catch (error) {
    store.close();
    throw error;
  }
  const director = startDirector(team);
  return {
    ...commander,
    busy: () => team.scheduler.busy() || director.busy(),
    async close() {
      await Promise.all([director.close(), team.scheduler.stop()]);
      await Promise.all(channels.map((channel) => channel.close()));
      store.close();
    },
  };
}
