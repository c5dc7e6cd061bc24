import { textOf } from "../../config/attachments.ts";
import type { Command } from "../../coordinator/commands.ts";
import type { Commander } from "../../coordinator/coordinator.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { findItem } from "../../store/backlog.ts";
import { loadWork, requireWork } from "../../store/work.ts";
import { isFinal } from "../../workflow/work.ts";
import { maskView } from "../mask-view.ts";
import { routeAsk } from "./asks.ts";
import { download } from "./attachments.ts";
import { type Desk, say } from "./desk.ts";
import { readFreeText } from "./free-text.ts";
import { give } from "./give.ts";
import { answerLook } from "./looks.ts";
import { advice, label } from "./markup.ts";
import type { Entry } from "./memory.ts";
import type { Order } from "./order.ts";
import { readMessage } from "./phrases.ts";
import type { Words } from "./post.ts";
import { questionsOf } from "./questions.ts";
import { reviewCommand } from "./review.ts";
import { stoppable } from "./stoppable.ts";

export async function act(desk: Desk, entry: Entry): Promise<void> {
  try {
    if (entry.pressed && !isCurrent(desk, entry.pressed))
      throw new UsageError(
        `That button is out of date. See how the work stands with \`status ${entry.pressed.work}\`.`,
      );
    await obey(desk, entry, entry.order);
  } catch (error) {
    // What a stop cut short stays in the inbox.
    if (!desk.signal.aborted) say(desk, entry, { text: `⚠️ ${advice(await maskView(messageOf(error)))}` });
  }
}

/** A todo's question stands until that todo moves, whatever the rest of the work does. */
function isCurrent({ team, memory }: Desk, { work: id, stamp, todo }: NonNullable<Entry["pressed"]>): boolean {
  if (todo === undefined) return memory.seats.get(id)?.stamp === stamp;
  return questionsOf(loadWork(team.runtime.store, id)).some(
    (asked) => (asked.todo ?? 0) === todo && asked.turn === stamp,
  );
}

async function obey(desk: Desk, entry: Entry, order: Order): Promise<void> {
  const { team } = desk;
  switch (order.type) {
    case "look":
      return say(desk, entry, await answerLook(team, order));
    case "unclear":
      return say(desk, entry, { text: order.why });
    case "offer_cancel":
      return say(desk, entry, await cancelOffer(team, order.id));
    case "ask": {
      const { command, taken, duplicate } = await routeAsk(desk, entry, order);
      if (command) return give(desk, entry, command, taken);
      const text = `You have asked for that already, so nothing was added. It is in \`${duplicate}\`.`;
      return say(desk, entry, { text, topic: duplicate });
    }
    case "review":
      return give(desk, entry, await stoppable(desk.signal, () => reviewCommand(team, order.target)));
    case "command":
      return give(desk, entry, forItems(team, order.command));
    case "free_text": {
      if (order.text !== "") return obey(desk, entry, await readFreeText(desk, entry, order.text));
      // Discord turns a message of over 2,000 characters into a file.
      const [file] = await download(desk, entry.files);
      const text = textOf(Buffer.from(file?.base64 ?? "", "base64"));
      if (text === undefined) throw new UsageError("That file is not UTF-8. Save it as UTF-8, and send it again.");
      const read = readMessage(text, order.topic);
      return obey(desk, { ...entry, order: read, files: [] }, read);
    }
  }
}

export async function cancelOffer({ runtime }: Commander, id: string): Promise<Words> {
  const item = findItem(runtime.store, id);
  const work = item ? undefined : requireWork(runtime.store, id);
  if (work && isFinal(work.status)) return { text: `\`${work.id}\` is already ${work.status}.` };
  return {
    text: `Cancel **${label(await maskView((item ?? work)?.title ?? ""), 80)}** \`${id}\`? It cannot be resumed.`,
    buttons: [{ action: "cancel", label: "Yes, cancel it", work: id }],
  };
}

/** To the person who asked, a request is one thing, whether it still waits in the backlog or runs. */
function forItems({ runtime }: Commander, command: Command): Command {
  const item = (command.type === "cancel" || command.type === "resume") && findItem(runtime.store, command.id ?? "");
  if (!item) return command;
  if (item.work?.startsWith("r-") && item.status !== "pending") return { ...command, id: item.work };
  return command.type === "cancel" ? { type: "backlog_set", id: item.id, action: "drop" } : command;
}
