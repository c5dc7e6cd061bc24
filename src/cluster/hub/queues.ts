import { canServe } from "../state.ts";
import type { Posting } from "./postings.ts";
import type { Roster } from "./roster.ts";

/**
 * Workers with the same backends share a queue. A queue for each backend would need a poll for each, and every open
 * poll holds one of a worker's slots.
 */
export function queueOf(prefix: string, backends: readonly string[]): string {
  return `${prefix}/${backends.toSorted().join("+") || "gates"}`;
}

/**
 * Gives each posting that has no queue one with a free slot, oldest first. The rest wait here and not in Temporal,
 * where they would be tied to one kind of worker while another kind stood idle.
 */
export function assignQueues(prefix: string, roster: Roster, postings: readonly Posting[]): void {
  const online = roster.all().filter(({ state }) => state === "online");
  const queues = new Map<string, { free: number; member: (typeof online)[number] }>();
  for (const member of online) {
    const name = queueOf(prefix, member.backends);
    queues.set(name, { member, free: (queues.get(name)?.free ?? 0) + member.slots });
  }
  const names = new Set(online.map(({ name }) => name));
  for (const { queue = "", holder } of postings) {
    const used = queues.get(queue);
    if (used && (!holder || names.has(holder.worker))) used.free--;
  }
  for (const posting of postings.filter(({ queue }) => queue === undefined)) {
    const [best] = [...queues]
      .filter(([, { free, member }]) => free > 0 && canServe(member, posting.needs))
      // A worker with few backends is of no use to most jobs, so it goes first to those that it can serve.
      .sort(([, a], [, b]) => a.member.backends.length - b.member.backends.length || b.free - a.free);
    if (!best) continue;
    best[1].free--;
    posting.queue = best[0];
    posting.events.emit("queued", best[0]);
  }
}
