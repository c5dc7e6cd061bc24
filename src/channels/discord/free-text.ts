import { bullets, clip, fenced, paragraphs, section } from "../../context/markdown.ts";
import { messageOf, UsageError } from "../../errors.ts";
import type { Store } from "../../store/database.ts";
import { findWork, listWork, loadWork } from "../../store/work.ts";
import { oneLine } from "../../ui/text.ts";
import type { Reading } from "../../workflow/parser.ts";
import type { Desk } from "./desk.ts";
import type { Entry } from "./memory.ts";
import { ask, look, type Order, run, unclear } from "./order.ts";
import { questionsOf } from "./questions.ts";
import { stoppable } from "./stoppable.ts";

const OFFERED = 6;
/** Enough to tell what kind of message it is. The work gets all of it. */
const READ_LENGTH = 4_000;

/** Has the parser role read the text. After a crash, the step that was paid for is taken up again. */
export async function readFreeText(desk: Desk, entry: Entry, text: string): Promise<Order> {
  const { runtime, scheduler } = desk.team;
  const { store } = runtime;
  try {
    const { work, offered } = entry.parse ?? (await startParse(desk, entry, text));
    scheduler.adopt(work);
    await stoppable(desk.signal, () => scheduler.settled(work));
    const parse = loadWork(store, work);
    if (parse.kind !== "parse" || !parse.reading) throw new Error(findWork(store, work)?.reason);
    const id = parse.reading.id.toLowerCase();
    const known = id !== "" && (offered.includes(id) || text.toLowerCase().includes(id));
    return orderOf(store, text, { ...parse.reading, id: known ? id : "" });
  } catch (cause) {
    throw new UsageError(
      `I could not have that read, so nothing was done. ${messageOf(cause)}\nTo do without the parser, begin with \`do:\` or \`backlog add\`.`,
      { cause },
    );
  }
}

async function startParse({ team, memory }: Desk, entry: Entry, text: string): Promise<NonNullable<Entry["parse"]>> {
  const open = listWork(team.runtime.store, { statuses: ["running", "blocked", "failed"], limit: OFFERED });
  const listed = open.map(({ id, kind, title, cause, reason, status }) => {
    const asked = cause === "confirmation" ? reason : questionsOf(loadWork(team.runtime.store, id))[0]?.text;
    return `${id}, a ${kind}, "${oneLine(title, 80)}": ${asked ? `waiting. ${oneLine(asked, 300)}` : status}`;
  });
  const task = paragraphs(
    section("Unfinished work", bullets(listed)),
    section("The message", fenced(clip(text, READ_LENGTH))),
  );
  const offered = open.map(({ id }) => id);
  const { work = "" } = await team.command({ type: "parse", task }, undefined, (change) =>
    memory.inbox.set(entry.id, { ...entry, parse: { work: change.work.id, offered } }),
  );
  return { work, offered };
}

/** Every text is the author's own, and what cannot be undone or starts a plan's spending is left to a button. */
function orderOf(store: Store, text: string, { action, id, urgent }: Reading): Order {
  const work = findWork(store, id);
  const which = unclear("I cannot tell what that is about. Send it as a reply to the message that you mean.");
  switch (action) {
    case "request":
      return ask(text, { urgent });
    case "question":
      return ask(text, { intent: "plan" });
    case "reply":
      return work && questionsOf(loadWork(store, work.id)).length < 2
        ? run({ type: "resume", id, answer: text })
        : which;
    case "status":
      return id ? look("work", id) : look("team");
    case "backlog":
    case "cost":
      return look(action);
    case "start_sprint":
      return run({ type: "sprint_start", milestone: text });
    case "resume":
      if (work?.cause === "confirmation") return unclear("To start the plan, press **Confirm plan** or say `confirm`.");
      return work ? run({ type: "resume", id }) : which;
    case "stop":
      return id ? { type: "offer_cancel", id } : which;
    case "chat":
      return unclear("I see nothing to do in that. If it is a request, begin it with `do:`. For more, say `help`.");
  }
}
