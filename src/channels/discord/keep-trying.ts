import { setTimeout as sleep } from "node:timers/promises";

const FIRST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 60_000;

/** Repeats the task until it succeeds or `signal` aborts. Only its first failure is told of. */
export async function keepTrying(
  task: () => Promise<void>,
  { signal, onFailure }: { signal: AbortSignal; onFailure(error: unknown): void },
): Promise<void> {
  for (let attempt = 0; !signal.aborted; attempt++) {
    try {
      return await task();
    } catch (error) {
      if (attempt === 0 && !signal.aborted) onFailure(error);
      await sleep(Math.min(FIRST_DELAY_MS * 2 ** attempt, LONGEST_DELAY_MS), undefined, { signal }).catch(() => {});
    }
  }
}
