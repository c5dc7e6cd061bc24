import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import type { RunJob } from "../steps/order.ts";
import type { Store } from "../store/database.ts";
import type { Event, Work } from "../workflow/machines.ts";
import type { Standing } from "../workflow/work.ts";
import type { Clock } from "./clock.ts";
import type { SettingsSource } from "./settings.ts";
import type { Update } from "./updates.ts";

/** One new version of a piece of work. */
export interface Change {
  before: Work | undefined;
  work: Work;
  standing: Standing;
  event: Event | { type: "created" };
  at: number;
}

/** What every part of the coordinator works with. */
export interface Runtime {
  workspace: Workspace;
  store: Store;
  clock: Clock;
  settings: SettingsSource;
  runJob: RunJob;
  /** Each of these is called inside the transaction that stores a change, so what it stores cannot be lost. */
  onSave: Set<(change: Change) => void>;
  /** Each of these is called when the owner resumes work, even work that is completed. */
  onResume: Set<(work: Work, env?: Env) => void>;
  /** Told of an error after which nothing more can be stored, such as a full disk. */
  onFault(error: unknown): void;
  publish(update: Update): void;
  subscribe(listener: (update: Update) => void): () => void;
}
