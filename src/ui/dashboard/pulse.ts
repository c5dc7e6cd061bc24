import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { LiveView } from "../live/live.ts";
import type { Lookout } from "./lookout.ts";

const GAP_MS = 150;

/** One line of the page's live stream. It is the whole state, so a viewer that misses some loses nothing. */
export interface Pulse {
  writer: "daemon" | "command" | null;
  /** When this changes, the page asks for its stored data again. */
  version: number;
  live: LiveView;
}

/** The next pulse is made only when the viewer has taken the last, so nothing piles up behind a slow one. */
export function pulses(lookout: Lookout): ReadableStream<Uint8Array> {
  const gone = new AbortController();
  const { signal } = gone;
  let next: Promise<unknown> = Promise.resolve();
  return new ReadableStream(
    {
      async pull(controller) {
        await next;
        if (signal.aborted) return;
        next = Promise.allSettled([once(lookout.changes, "change", { signal }), sleep(GAP_MS, 0, { signal })]);
        const hello = lookout.writer();
        const writer = hello ? (hello.daemon ? "daemon" : "command") : null;
        const pulse: Pulse = { writer, version: lookout.version(), live: lookout.live.view() };
        controller.enqueue(Buffer.from(`${JSON.stringify(pulse)}\n`));
      },
      cancel: () => gone.abort(),
    },
    { highWaterMark: 0 },
  );
}
