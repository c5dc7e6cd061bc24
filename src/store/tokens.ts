import type { Store } from "./database.ts";

export function tokensOf(
  store: Store,
  work: string,
): { input: number; output: number; cache_hit_rate: number | null } | null {
  return (
    store.get(
      "SELECT sum(input + cache_read + cache_write) AS input, sum(output) AS output, 1.0 * sum(cache_read) / sum(input + cache_read + cache_write) AS cache_hit_rate FROM ledger WHERE work = ? AND status = 'measured' GROUP BY work",
      work,
    ) ?? null
  );
}
