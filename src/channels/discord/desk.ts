import type { Commander } from "../../coordinator/coordinator.ts";
import type { Entry, Memory } from "./memory.ts";
import type { Send, Words } from "./post.ts";

/** What acting on an entry of the inbox works with. */
export interface Desk {
  team: Commander;
  memory: Memory;
  send: Send;
  signal: AbortSignal;
  /** Takes the bots' tokens out of what a person sent. */
  redact(text: string): string;
}

export const receiptOf = ({ id }: Entry) => `receipt/${id}`;

/** Ends the entry with these words, which replace its receipt. */
export function say({ team, memory, send }: Desk, entry: Entry, words: Words): void {
  team.runtime.store.transaction(() => {
    memory.inbox.delete(entry.id);
    send("replies", `answer/${entry.id}`, {
      name: receiptOf(entry),
      place: entry.place,
      subject: { type: "words", words },
    });
  });
}
