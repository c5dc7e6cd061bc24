import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, type ProcessEntry, startOf } from "./process-table.ts";

const POLITE_MS = 500;
const GIVE_UP_MS = 5000;

/** Lists the processes of a tree that are still alive. */
export type ProcessTree = () => Promise<ProcessEntry[]>;

/**
 * The processes whose environment holds `marker`, with their children and their groups. The marker follows a process
 * that starts its own session, the group follows one that clears its environment, and neither can name a stranger
 * that has reused a pid. `leader` is the first process, if it has only just been started.
 */
export function processTree(marker: string, leader?: number): ProcessTree {
  const since = leader === undefined ? 0 : startOf(leader);
  // Remembered, because a child is no longer found through its parent once the parent has ended.
  const seen = new Map<number, number>();
  return async () => {
    const candidates = (await listProcesses()).filter(({ pid, started }) => started >= since && pid !== process.pid);
    const members = new Set(
      candidates.filter(
        (entry) =>
          entry.group === leader || seen.get(entry.pid) === entry.started || entry.environment().includes(marker),
      ),
    );
    for (const member of members) {
      seen.set(member.pid, member.started);
      for (const entry of candidates) {
        if (entry.parent === member.pid || entry.group === member.group) members.add(entry);
      }
    }
    return [...members];
  };
}

/** Asks every process of the tree to end, then kills what stays or is started meanwhile. */
export async function endTree(tree: ProcessTree): Promise<void> {
  let alive = await tree();
  const start = performance.now();
  send("SIGTERM", alive);
  while (alive.length > 0 && performance.now() - start < GIVE_UP_MS) {
    await sleep(10);
    alive = await tree();
    if (performance.now() - start > POLITE_MS) send("SIGKILL", alive);
  }
}

export function send(signal: NodeJS.Signals, processes: readonly ProcessEntry[]): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended since it was listed, or has become another user's.
    }
  }
}
