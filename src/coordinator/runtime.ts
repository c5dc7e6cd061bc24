import type { Workspace } from "../config/workspace.ts";
import type { RunJob } from "../steps/order.ts";
import type { Store } from "../store/database.ts";
import type { Clock } from "./clock.ts";
import type { SettingsSource } from "./settings.ts";
import type { Update } from "./updates.ts";

/** What every part of the coordinator works with. */
export interface Runtime {
  workspace: Workspace;
  store: Store;
  clock: Clock;
  settings: SettingsSource;
  runJob: RunJob;
  publish(update: Update): void;
  subscribe(listener: (update: Update) => void): () => void;
}
