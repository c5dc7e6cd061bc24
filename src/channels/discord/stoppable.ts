import { once } from "node:events";

/**
 * Rejects as soon as `signal` aborts, whether or not the task ends. The task gets a signal of its own, since discord.js
 * never removes the listener that it adds for a request, and `signal` lives as long as the daemon.
 */
export async function stoppable<Value>(
  signal: AbortSignal,
  task: (own: AbortSignal) => Promise<Value>,
): Promise<Value> {
  signal.throwIfAborted();
  const own = new AbortController();
  const ended = new AbortController();
  const stopped = once(signal, "abort", { signal: ended.signal }).then(() => {
    own.abort();
    throw signal.reason;
  });
  try {
    return await Promise.race([stopped, task(own.signal)]);
  } finally {
    ended.abort();
  }
}
