import { costOf, NO_USAGE, type Rates } from "./usage.ts";

/** A revision of ordinary size from a cold cache, with room left over for its last call's reservation and a review. */
const HEADROOM = { ...NO_USAGE, cacheWrite: 40_000, cacheRead: 200_000, output: 24_000 };

/** What the cap must still hold for the developer to move up to a model with these rates. */
export function escalationCost(rates: Rates): number {
  return costOf(HEADROOM, rates);
}
