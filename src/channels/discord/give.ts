import type { Command } from "../../coordinator/commands.ts";
import type { Change } from "../../coordinator/runtime.ts";
import { UsageError } from "../../errors.ts";
import { cardPost } from "./announce.ts";
import { download } from "./attachments.ts";
import { type Desk, receiptOf, say } from "./desk.ts";
import { advice } from "./markup.ts";
import type { Entry } from "./memory.ts";

const TAKES_FILES: Command["type"][] = ["do", "backlog_add", "sprint_start", "sprint_require", "resume"];
const DONE: Partial<Record<Command["type"], string>> = {
  resume: "Thanks. It goes on",
  cancel: "Cancelled",
  interrupt: "Stopped",
  sprint_confirm: "Confirmed. The team is on it",
  sprint_stop: "Wrapping up",
  sprint_require: "The planner takes it up at the next checkpoint of the sprint",
};

/**
 * Gives the command. The entry leaves the inbox in the transaction that stores the command's effect, so a crash can
 * neither lose it nor repeat it. A command that changes only the backlog has the same effect when repeated.
 */
export async function give(desk: Desk, entry: Entry, command: Command, taken?: (id: string) => void): Promise<void> {
  const { team, memory, send } = desk;
  const { store } = team.runtime;
  if (entry.files.length > 0 && !TAKES_FILES.includes(command.type))
    throw new UsageError("That takes no attachments, so nothing was done. Send it again without them.");
  const attachments = [
    ...(("attachments" in command && command.attachments) || []),
    ...(await download(desk, entry.files)),
  ];
  const seat = { card: receiptOf(entry), place: entry.place, stamp: 0 };
  const done = (id: string) => ({ text: `${DONE[command.type] ?? "Done"}: \`${id}\``, topic: id });
  let witnessed = false;

  function witness({ before, work, event }: Change): void {
    if (witnessed || event.type === "supersede" || (event.type === "interrupt" && command.type !== "interrupt")) return;
    witnessed = true;
    taken?.(work.id);
    if (before) {
      // Whoever steps into work that was begun at a terminal hears how it ends.
      if (!memory.seats.get(work.id)) memory.seats.set(work.id, { ...seat, card: `card/${work.id}` });
      say(desk, entry, done(work.id));
    } else {
      memory.seats.set(work.id, seat);
      memory.inbox.delete(entry.id);
    }
  }

  const receipt = await team.command({ ...command, attachments } as Command, undefined, witness);
  const { work, item, notes } = receipt;
  const started = work === undefined ? undefined : memory.seats.get(work);
  if (work && started?.card === seat.card) memory.seats.set(work, { ...started, note: notes[0] });
  if (witnessed) return;
  if (command.type !== "backlog_add" || item === undefined) {
    const followed = item && memory.seats.get(item);
    if (followed) send("progress", `item/${entry.id}`, cardPost(item, followed, true));
    return say(desk, entry, { text: advice(notes.join("\n")) || done(work ?? "").text });
  }
  store.transaction(() => {
    taken?.(item);
    memory.inbox.delete(entry.id);
    if (!memory.seats.get(item)) memory.seats.set(item, seat);
    send("replies", `answer/${entry.id}`, cardPost(item, seat, false));
  });
}
