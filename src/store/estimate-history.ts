import type { PastStep } from "../cost/estimate-history.ts";
import type { Store } from "./database.ts";

/** Enough to rank, and few enough that a long ledger costs no more to read than a short one. */
const NEWEST_STEPS = 300;

/** The newest steps that finished with every call measured. */
export function pastSteps(store: Store): PastStep[] {
  return store.all(
    `SELECT step, backend, effort, count(*) AS calls, min(ledger.id), cache_read AS firstRead,
       total(input) AS input, total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite,
       total(output) AS output, total(reasoning) AS reasoning
     FROM (SELECT id, work FROM jobs WHERE status = 'done' AND role IS NOT NULL ORDER BY seq DESC LIMIT ?) AS recent
     CROSS JOIN ledger ON ledger.work = recent.work AND ledger.job = recent.id
     WHERE status IN ('measured', 'unmeasured')
     GROUP BY recent.id HAVING count(input) = count(*)`,
    NEWEST_STEPS,
  );
}
