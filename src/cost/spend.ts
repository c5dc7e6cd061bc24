import { plural } from "../plural.ts";
import { formatUsd } from "./caps.ts";

/** A sum of ledger rows. */
export interface Spend {
  calls: number;
  /** The price of the calls whose usage and price are both known. */
  usd: number;
  /** Calls that ended with no usage, and the reservations that stay charged for them. */
  unmeasured: number;
  heldUsd: number;
  unpriced: number;
  /** Calls on a subscription login, whose dollars are API-equivalent. */
  subscription: number;
}

/** Null when the cost is not known: a model had no price, or no call reported its usage. */
export function knownCost(spend: Spend): number | null {
  return spend.unpriced > 0 || (spend.calls > 0 && spend.unmeasured === spend.calls) ? null : spend.usd;
}

export function formatSpend(spend: Spend): string {
  const known = spend.calls === 0 || spend.calls > spend.unpriced + spend.unmeasured;
  return [
    known && `${formatUsd(spend.usd)}${spend.subscription > 0 ? " API-equivalent" : ""}`,
    spend.unpriced > 0 && plural(spend.unpriced, "unpriced call"),
    spend.unmeasured > 0 &&
      `${plural(spend.unmeasured, "unmeasured call")}${spend.heldUsd > 0 ? ` (at most ${formatUsd(spend.heldUsd)})` : ""}`,
  ]
    .filter(Boolean)
    .join(" + ");
}
