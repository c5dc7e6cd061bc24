import type { Config } from "../config/schema.ts";
import { type Cap, capCounts, capFor, formatUsd } from "../cost/caps.ts";
import type { Price } from "../cost/prices.ts";
import { type Allowance, worstCase } from "../cost/reservation.ts";
import type { Store } from "../store/database.ts";
import { chargedToDay, chargedToWork } from "../store/ledger.ts";
import type { Work } from "../workflow/machines.ts";
import { capOf } from "./lineup.ts";

export interface Bound extends Allowance {
  /** Such as "the request cap of $5.00". */
  name: string;
  /** What the owner can do once it is reached. */
  remedy: string;
  format(amount: number): string;
}

/** Every bound that one call counts against, with what is left of each. */
export function boundsOn(
  store: Store,
  call: {
    work: Work;
    config: Config;
    day: string;
    price: Price | undefined;
    subscription: boolean;
    inputTokens: number;
    feeUsd?: number;
  },
): Bound[] {
  const { work, config, price, inputTokens } = call;
  const own = capOf(work, config);
  const day = capFor("day", config);
  const applies = (cap: Cap) => price !== undefined && capCounts(cap, call.subscription);
  const charged = chargedToWork(store, work.id, { withSubscription: own.explicit });
  const dollars = (cap: Cap) => ({
    name: `the ${cap.scope} cap of ${formatUsd(cap.usd)}`,
    limit: cap.usd,
    format: formatUsd,
    ...worstCase(price, inputTokens, call.feeUsd),
  });
  const { tokens, hours } = config.caps;
  const bounds: Bound[] = applies(own)
    ? [{ ...dollars(own), ...charged.usd, remedy: "" }]
    : [
        {
          name: `the bound of ${tokens.toLocaleString("en")} tokens`,
          limit: tokens,
          ...charged.tokens,
          inputPrice: inputTokens,
          outputPrice: 1,
          remedy: "Raise caps.tokens to go on.",
          format: (amount) => `${Math.round(amount).toLocaleString("en")} tokens`,
        },
        {
          name: `the bound of ${hours} hours`,
          limit: hours,
          settled: charged.ms / 3_600_000,
          ...{ reserved: 0, inputPrice: 0, outputPrice: 0 },
          remedy: "Raise caps.hours to go on.",
          format: (amount) => `${amount.toFixed(2)} hours`,
        },
      ];
  if (applies(day)) {
    bounds.push({
      ...dollars(day),
      ...chargedToDay(store, call.day, day.explicit),
      remedy: "Raise caps.day, or wait until tomorrow.",
    });
  }
  return bounds;
}
