import type { Failure } from "../workflow/failure.ts";

const MAX_OUTAGES = 6;
const FIRST_DELAY_MS = 1_000;
/** A provider that asks for a longer wait has run out of something, so the work pauses and says so. */
const LONGEST_WAIT_MS = 10 * 60_000;

export interface Attempts {
  /** Outages in a row, with no progress between them. */
  outages: number;
  timeouts: number;
}

/** How long to wait before another attempt, or undefined if there is none. `attempts` counts this failure. */
export function retryDelay(
  failure: Failure,
  attempts: Attempts,
  retryAfterMs: number | undefined,
  random: number,
): number | undefined {
  if (failure.cause === "timeout") return attempts.timeouts < 2 ? 0 : undefined;
  if (failure.cause !== "outage" || attempts.outages >= MAX_OUTAGES) return undefined;
  if (retryAfterMs !== undefined && retryAfterMs > LONGEST_WAIT_MS) return undefined;
  // Jitter keeps the steps that one outage hit from all coming back at the same moment.
  const backoff = FIRST_DELAY_MS * 2 ** (attempts.outages - 1) * (0.5 + random);
  return Math.round(retryAfterMs === undefined ? backoff : Math.max(retryAfterMs + random * 250, backoff / 4));
}
