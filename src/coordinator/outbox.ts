import { messageOf, TightshipError } from "../errors.ts";
import { countAttempt, enqueue, markFailed, markSent, nextOutgoing, type Outgoing } from "../store/outbox.ts";
import type { Runtime } from "./runtime.ts";

const FIRST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 10 * 60_000;
/** About a day of tries. */
const MAX_ATTEMPTS = 150;
/** How long a process that is about to exit waits for its last messages. The rest go out at the next start. */
const FLUSH_MS = 10_000;

/** The wait before the next try at a message that has had this many earlier ones. */
export function backoffMs(attempts: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** attempts, LONGEST_DELAY_MS);
}

/** What a channel throws to say that a message must wait this long, or can never be delivered. */
export class SendError extends TightshipError {
  readonly retry: number | "never";

  constructor(message: string, retry: number | "never", options?: ErrorOptions) {
    super(message, options);
    this.retry = retry;
  }
}

export interface Outbox<Payload> {
  /** Stores a message. Called from `runtime.onSave`, it is stored in the same transaction as the change. */
  post(message: { key: string; work: string | null; payload: Payload }): void;
  close(): Promise<void>;
}

/** Delivers one channel's messages in order and at least once. With no `send`, they wait for a process that has one. */
export function openOutbox<Payload>(
  runtime: Runtime,
  channel: string,
  send?: (message: Outgoing & { payload: Payload }, signal: AbortSignal) => Promise<void>,
): Outbox<Payload> {
  const { store, clock } = runtime;
  const closing = new AbortController();
  let draining = Promise.resolve();
  let cancelTimer = () => {};

  async function drain(): Promise<void> {
    while (send && !closing.signal.aborted) {
      const message = nextOutgoing(store, channel) as (Outgoing & { payload: Payload }) | undefined;
      cancelTimer();
      if (!message) return;
      if (message.due_at > clock.now()) {
        cancelTimer = clock.at(message.due_at, wake);
        return;
      }
      countAttempt(store, message.id);
      try {
        await send(message, closing.signal);
        markSent(store, message.id, clock.now());
      } catch (error) {
        const retry = error instanceof SendError ? error.retry : backoffMs(message.attempts);
        const dead = retry === "never" || message.attempts + 1 >= MAX_ATTEMPTS;
        markFailed(store, message.id, messageOf(error), dead ? undefined : clock.now() + retry);
        const text = `${channel}: ${messageOf(error)} ${dead ? "The message was given up." : "The message will be sent later."}`;
        if (dead || message.attempts === 0)
          runtime.publish({ type: "notice", kind: "channel", work: message.work ?? "", text });
      }
    }
  }

  let queued = false;
  function wake(): void {
    if (queued) return;
    queued = true;
    draining = draining
      .then(() => {
        queued = false;
        return drain();
      })
      .catch(runtime.onFault);
  }

  wake();
  return {
    post(message) {
      enqueue(store, channel, message, clock.now());
      wake();
    },
    async close() {
      const timer = setTimeout(() => closing.abort(), FLUSH_MS);
      await draining;
      clearTimeout(timer);
      closing.abort();
      cancelTimer();
    },
  };
}
