import type { Spend } from "../cost/spend.ts";

export function sumSpend(spends: readonly Spend[]): Spend {
  const sum: Spend = { calls: 0, usd: 0, unmeasured: 0, heldUsd: 0, unpriced: 0, subscription: 0 };
  for (const spend of spends) for (const key of Object.keys(sum) as (keyof Spend)[]) sum[key] += spend[key];
  return sum;
}
