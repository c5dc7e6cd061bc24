import type { Store } from "../store/database.ts";
import { readMemo, writeMemo } from "../store/memos.ts";

const KEY = "cluster/state";

export interface WorkerState {
  name: string;
  state: "online" | "draining" | "offline";
  backends: string[];
  slots: number;
  sandbox: boolean;
  /** When it last changed its state. */
  since: number;
  jobs: string[];
}

/** What the coordinator last knew of its cluster, for displays and for its own next start. */
export interface ClusterState {
  workers: WorkerState[];
  /** Jobs that no worker has taken. `needs` is null if any worker will do. */
  waiting: { job: string; step: string; needs: string | null }[];
  /** Why Temporal cannot be used just now. */
  problem: string | null;
}

export function readClusterState(store: Store): ClusterState | undefined {
  return readMemo(store, KEY);
}

export function writeClusterState(store: Store, state: ClusterState | null): void {
  writeMemo(store, KEY, state);
}

export function canServe(worker: Pick<WorkerState, "state" | "backends">, needs: string | null): boolean {
  return worker.state === "online" && (needs === null || worker.backends.includes(needs));
}

export function noWorkerFor(needs: string | null): string {
  return needs === null
    ? "No worker is online. Start one with: tightship worker"
    : `No worker that is online has ${needs}. Start \`tightship worker\` on a machine that has it.`;
}
