import type { Spend } from "../cost/spend.ts";
import type { Store } from "./database.ts";
import { BILLED, SPEND_COLUMNS } from "./ledger.ts";

/** For displays, which ask often and from inside the writer. `callGroups` has far more, and reads every call. */

export interface SpendSums extends Spend {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

type Key = "day" | "role" | "model";

export function spendSumsOf(store: Store, work: string): SpendSums {
  return store.get<SpendSums>(
    `SELECT ${SPEND_COLUMNS}, total(input) AS input, total(cache_read) AS cacheRead,
       total(cache_write) AS cacheWrite, total(output) AS output
     FROM ledger WHERE work = ? AND ${BILLED}`,
    work,
  ) as SpendSums;
}

/** The calls from the day `since` on, in groups. It reads the running totals, and so no call. */
export function spendGroups<By extends Key>(store: Store, by: readonly By[], since = "") {
  return store.all<SpendSums & Record<By, string>>(
    `SELECT ${by.join()}, sum(calls) AS calls, total(usd) AS usd, sum(unmeasured) AS unmeasured,
       total(held_usd) FILTER (WHERE unmeasured > 0) AS heldUsd, sum(unpriced) AS unpriced,
       sum(subscription) AS subscription, total(input) AS input, total(cache_read) AS cacheRead,
       total(cache_write) AS cacheWrite, total(output) AS output
     FROM spend_totals WHERE day >= ? AND calls > 0 GROUP BY ${by.join()}`,
    since,
  );
}
