import { RateLimitError } from "discord.js";
import type { Commander } from "../../coordinator/coordinator.ts";
import { openOutbox, SendError } from "../../coordinator/outbox.ts";
import { messageOf } from "../../errors.ts";
import { inTurn } from "../../repo/in-turn.ts";
import { trimOutbox } from "../../store/outbox.ts";
import { maskView } from "../mask-view.ts";
import { cardOf } from "./card.ts";
import { type Courier, deliver, removeButtons } from "./deliver.ts";
import { LANES, type Post, type Send, type Subject, type Words } from "./post.ts";
import { envelope, handOffs } from "./relay.ts";
import { questionMessage, stopMessage } from "./stop-message.ts";

/** No try is made while the bot is offline, so this is only for a gateway that works beside an API that does not. */
const LONGEST_DELAY_MS = 60_000;
const ROWS_KEPT = 10_000;

/** Drains the lanes into Discord. `queued` names the messages that wait in the progress lane. */
export function openSender(team: Commander, courier: Courier, signal: AbortSignal) {
  const { runtime } = team;
  const { store } = runtime;
  const queued = new Set<string>();

  async function wordsOf(subject: Exclude<Subject, { type: "no_buttons" }>): Promise<Words> {
    switch (subject.type) {
      case "words":
        return subject.words;
      case "card":
        return cardOf(team, subject.id, courier.memory.seats.get(subject.id)?.note);
      case "stop":
        return stopMessage(await maskView(subject));
      case "question":
        return questionMessage(await maskView(subject));
      case "hand_offs":
        return handOffs(store, subject);
      case "envelope":
        return envelope(store, subject);
    }
  }

  async function attempt(post: Post, key: string, since: number | undefined): Promise<void> {
    await courier.bots.speaker(post.place.bot);
    await inTurn(`discord ${runtime.workspace.root} ${post.name}`, async () => {
      queued.delete(post.name);
      if (post.subject.type === "no_buttons") await removeButtons(courier, post.name);
      else await deliver(courier, { post, key, since }, await wordsOf(post.subject));
    });
  }

  const outboxes = LANES.map((lane) => {
    trimOutbox(store, `discord-${lane}`, { keep: ROWS_KEPT, minor: "tick/" });
    return openOutbox<Post>(runtime, `discord-${lane}`, async ({ payload, key, attempts, created_at }) => {
      try {
        await attempt(payload, key, attempts > 0 ? created_at : undefined);
      } catch (cause) {
        if (signal.aborted) throw new SendError("The daemon is stopping.", 1_000, { cause });
        const backoff = Math.min(250 * 2 ** attempts, LONGEST_DELAY_MS);
        throw new SendError(`${messageOf(cause)}.`, cause instanceof RateLimitError ? cause.retryAfter : backoff, {
          cause,
        });
      }
    });
  });
  const send: Send = (lane, key, payload) => outboxes[LANES.indexOf(lane)]?.post({ key, work: null, payload });
  return { send, queued, close: () => Promise.all(outboxes.map((outbox) => outbox.close())) };
}
