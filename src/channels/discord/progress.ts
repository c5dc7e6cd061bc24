import { randomUUID } from "node:crypto";
import type { Runtime } from "../../coordinator/runtime.ts";
import { cardPost } from "./announce.ts";
import { memoryOf } from "./memory.ts";
import type { Send } from "./post.ts";

/** Discord allows about five edits in five seconds in one channel, which several progress messages may share. */
const GATHER_MS = 2_500;

/** Edits each followed work's progress message as its steps start and its money is spent. Returns what stops that. */
export function followProgress(runtime: Runtime, { send, queued }: { send: Send; queued: Set<string> }): () => void {
  const { seats } = memoryOf(runtime.store);
  const stale = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    timer = undefined;
    for (const id of stale) {
      const seat = seats.get(id);
      if (!seat || queued.has(seat.card)) continue;
      queued.add(seat.card);
      send("progress", `tick/${randomUUID()}`, cardPost(id, seat, true));
    }
    stale.clear();
  }

  const unsubscribe = runtime.subscribe(({ type, work }) => {
    if (type !== "job_started" && type !== "spent") return;
    stale.add(work);
    timer ??= setTimeout(flush, GATHER_MS);
  });
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}
