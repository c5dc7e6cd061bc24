import type { Spend } from "../cost/spend.ts";
import type { Store } from "./database.ts";
import { BILLED, SPEND_COLUMNS } from "./ledger.ts";

/** The calls of one role on one model and day. */
export interface SpendGroup extends Spend {
  day: string;
  role: string;
  model: string;
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** For displays, which ask often and from inside the writer. `callGroups` has far more, at about nine times the cost. */
export function spendGroups(store: Store, scope: { work: string } | { since: number }): SpendGroup[] {
  return store.all(
    `SELECT day, role, model, ${SPEND_COLUMNS}, total(input) AS input, total(cache_read) AS cacheRead,
       total(cache_write) AS cacheWrite, total(output) AS output
     FROM ledger WHERE ${"work" in scope ? "work = @work" : "at >= @since"} AND ${BILLED} GROUP BY day, role, model`,
    scope,
  );
}
