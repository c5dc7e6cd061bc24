import type { SpendSums } from "../../store/spend-groups.ts";
import { totalOf } from "../metrics-sums.ts";
import { sumSpend } from "../sum-spend.ts";

/** `tokens` is null while no call has reported any, and its `input` includes what was cached. */
export function usageOf(groups: readonly SpendSums[]) {
  const cached = totalOf(groups, "cacheRead");
  const input = totalOf(groups, "input") + totalOf(groups, "cacheWrite") + cached;
  return {
    spend: sumSpend(groups),
    tokens: input > 0 ? { input, output: totalOf(groups, "output"), cache_hit_rate: cached / input } : null,
  };
}
