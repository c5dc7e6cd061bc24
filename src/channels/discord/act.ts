import type { Command, Receipt } from "../../coordinator/commands.ts";
import type { Commander } from "../../coordinator/coordinator.ts";
import type { Change } from "../../coordinator/runtime.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { findItem } from "../../store/backlog.ts";
import { requireWork } from "../../store/work.ts";
import { isFinal } from "../../workflow/work.ts";
import { maskView } from "../mask-view.ts";
import { cardPost } from "./announce.ts";
import { routeAsk } from "./asks.ts";
import { download } from "./attachments.ts";
import { readFreeText } from "./free-text.ts";
import { answerLook } from "./looks.ts";
import { advice, label } from "./markup.ts";
import type { Entry, Memory } from "./memory.ts";
import type { Order } from "./order.ts";
import { readMessage } from "./phrases.ts";
import type { Send, Words } from "./post.ts";
import { reviewCommand } from "./review.ts";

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

export async function act(desk: Desk, entry: Entry): Promise<void> {
  try {
    if (entry.pressed && desk.memory.seats.get(entry.pressed.work)?.stamp !== entry.pressed.stamp)
      throw new UsageError(
        `That button is out of date. See how the work stands with \`status ${entry.pressed.work}\`.`,
      );
    await obey(desk, entry, entry.order);
  } catch (error) {
    // What a stop cut short stays in the inbox.
    if (!desk.signal.aborted) say(desk, entry, { text: `⚠️ ${advice(await maskView(messageOf(error)))}` });
  }
}

async function obey(desk: Desk, entry: Entry, order: Order): Promise<void> {
  const { team } = desk;
  switch (order.type) {
    case "look":
      return say(desk, entry, await answerLook(team, order));
    case "unclear":
      return say(desk, entry, { text: order.why });
    case "offer_cancel":
      return say(desk, entry, cancelOffer(team, order.id));
    case "ask": {
      const { command, taken, duplicate } = await routeAsk(desk, entry, order);
      if (command) return give(desk, entry, command, taken);
      const text = `You have asked for that already, so nothing was added. It is in \`${duplicate}\`.`;
      return say(desk, entry, { text, topic: duplicate });
    }
    case "review":
      return give(desk, entry, await reviewCommand(team, order.target));
    case "command":
      return give(desk, entry, forItems(team, order.command));
    case "free_text": {
      if (order.text !== "") return obey(desk, entry, await readFreeText(desk, entry, order.text));
      // Discord turns a message of over 2,000 characters into a file.
      const [file] = await download(desk, entry.files);
      const text = Buffer.from(file?.base64 ?? "", "base64").toString();
      return obey(desk, { ...entry, files: [] }, readMessage(text, order.topic));
    }
  }
}

export function cancelOffer({ runtime }: Commander, id: string): Words {
  const item = findItem(runtime.store, id);
  const work = item ? undefined : requireWork(runtime.store, id);
  if (work && isFinal(work.status)) return { text: `\`${work.id}\` is already ${work.status}.` };
  return {
    text: `Cancel **${label((item ?? work)?.title ?? "", 80)}** \`${id}\`? It cannot be resumed.`,
    buttons: [{ action: "cancel", label: "Yes, cancel it", work: id }],
  };
}

/** To the person who asked, a request is one thing, whether it still waits in the backlog or runs. */
function forItems({ runtime }: Commander, command: Command): Command {
  const item = (command.type === "cancel" || command.type === "resume") && findItem(runtime.store, command.id ?? "");
  if (!item) return command;
  if (item.work?.startsWith("r-") && item.status !== "pending") return { ...command, id: item.work };
  return { type: "backlog_set", id: item.id, action: command.type === "cancel" ? "drop" : "approve" };
}

const TAKES_FILES: Command["type"][] = ["do", "backlog_add", "sprint_start", "sprint_require", "resume"];
const DONE: Partial<Record<Command["type"], string>> = {
  resume: "It goes on",
  cancel: "Cancelled",
  interrupt: "Stopped",
  sprint_confirm: "Confirmed. The team is on it",
  sprint_stop: "Wrapping up",
  sprint_require: "Added to the sprint. The planner takes it up at the next checkpoint",
};

/**
 * Gives the command. The entry leaves the inbox in the transaction that stores the command's effect, so a crash can
 * neither lose it nor repeat it. A command that changes only the backlog has the same effect when repeated.
 */
async function give(desk: Desk, entry: Entry, command: Command, taken?: (id: string) => void): Promise<void> {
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

  const receipt: Receipt = await team.command({ ...command, attachments } as Command, undefined, witness);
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
