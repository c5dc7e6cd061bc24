import type { Rates } from "../cost/usage.ts";

/** The tokens of one model call and its tool results, as they are and as they would be with stubs. */
interface TurnTokens {
  whole: number;
  masked: number;
}

export interface History {
  /** The turns that are not masked yet, oldest first. */
  turns: readonly TurnTokens[];
  /** How many of the newest stay whole. */
  keep: number;
  /** Whether the next call pays for the whole prompt anyway, as after the cache has expired. */
  cold: boolean;
  rates: Pick<Rates, "cacheRead" | "cacheWrite">;
}

/** The tokens that masking would take out of the next call. */
export function maskableTokens({ turns, keep }: Pick<History, "turns" | "keep">): number {
  return turns.slice(0, -keep).reduce((sum, turn) => sum + turn.whole - turn.masked, 0);
}

/**
 * Masking rewrites the cache from the first masked turn on, and not masking pays to read old tokens on every call.
 * Nobody knows how long the step will run, so mask once the reading has cost as much as the rewrite will.
 */
export function maskingPays({ turns, keep, cold, rates }: History): boolean {
  if (maskableTokens({ turns, keep }) <= 0) return false;
  if (cold) return true;
  const old = turns.slice(0, -keep);
  const carried = old.reduce((sum, turn, index) => sum + (turn.whole - turn.masked) * (old.length - index), 0);
  // The newest turn is not in the cache yet, so it is written either way.
  const rewritten =
    old.reduce((sum, turn) => sum + turn.masked, 0) + turns.slice(-keep, -1).reduce((sum, turn) => sum + turn.whole, 0);
  return carried * rates.cacheRead >= rewritten * (rates.cacheWrite - rates.cacheRead);
}

/** What a prompt that is near the window needs. `room` is the window less the output limit. */
export function windowRemedy(tokens: {
  prompt: number;
  /** The part of `prompt` that a summary would replace. */
  history: number;
  maskable: number;
  room: number;
}): "mask" | "summarize" | undefined {
  const { prompt, history, maskable, room } = tokens;
  if (prompt <= room * 0.9) return undefined;
  if (prompt - maskable <= room * 0.7) return "mask";
  // Under a task that nearly fills the window by itself, a summary at every call would gain nothing.
  return history > room * 0.1 || (prompt > room && history > 0) ? "summarize" : undefined;
}
