import { SnowflakeUtil } from "discord.js";
import type { Commander } from "../../coordinator/coordinator.ts";
import { act } from "./act.ts";
import { type Desk, receiptOf, say } from "./desk.ts";
import type { Entry } from "./memory.ts";
import type { Order } from "./order.ts";

/** From one person, counted by when each was sent, so that catching up after downtime is not held against them. */
const MAX_PER_MINUTE = 20;
export const RECEIPT = "Got it. One moment…";

export interface Inbox {
  /**
   * Stores the entry, unless it was heard before, and acts on it in its turn.
   * `acknowledge` gives the receipt, where that is an interaction's response and no message of its own.
   */
  accept(entry: Entry, acknowledge?: () => Promise<void>): void;
  idle(): Promise<unknown>;
}

/** A `cancel` must not wait for the parser's model or for GitHub, nor a status question for anything. */
function laneOf(order: Order) {
  if (order.type === "look" || order.type === "free_text") return order.type;
  return order.type === "review" || (order.type === "ask" && order.now) ? "alone" : "in_order";
}

export function openInbox(team: Commander, desk: Desk): Inbox {
  const { store, onFault } = team.runtime;
  const { memory, signal } = desk;
  const recent = new Map<string | undefined, number[]>();
  const lanes: Partial<Record<ReturnType<typeof laneOf>, Promise<void>>> = {};

  function queue(entry: Entry, acknowledged?: Promise<void>): void {
    const lane = laneOf(entry.order);
    lanes[lane] = Promise.resolve(lanes[lane])
      .then(() => acknowledged)
      .then(() => (signal.aborted ? undefined : act(desk, entry)))
      .catch(onFault);
  }

  function countOf({ id, place }: Entry): number {
    const sent = SnowflakeUtil.timestampFrom(id);
    const times = [...(recent.get(place.user) ?? []).filter((time) => Math.abs(sent - time) < 60_000), sent];
    recent.set(place.user, times.slice(-MAX_PER_MINUTE - 2));
    return times.length;
  }

  for (const entry of memory.inbox.all().sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)))) queue(entry);
  return {
    accept(entry, acknowledge) {
      if (signal.aborted || memory.heard.get(entry.id)) return;
      const count = countOf(entry);
      const { id, place, order } = entry;
      store.transaction(() => {
        memory.heard.set(id, true);
        if (count === MAX_PER_MINUTE + 1)
          say(desk, entry, {
            text: `That is over ${MAX_PER_MINUTE} messages in a minute. I am ignoring this one, and any more until you pause.`,
          });
        if (count > MAX_PER_MINUTE) return;
        memory.inbox.set(id, entry);
        if (acknowledge || order.type === "look" || order.type === "unclear") return;
        desk.send("replies", `receipt/${id}`, {
          name: receiptOf(entry),
          place,
          subject: { type: "words", words: { text: RECEIPT } },
        });
      });
      if (count <= MAX_PER_MINUTE) queue(entry, acknowledge?.());
    },
    idle: () => Promise.all(Object.values(lanes)),
  };
}
