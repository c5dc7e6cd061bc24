import { JobError } from "../workflow/failure.ts";
import { formatUsd } from "./caps.ts";
import type { Estimate } from "./estimate.ts";

/** Inside a job it blocks the work like any cap, so that `resume` continues it. Outside one, the command exits 3. */
class CapHalt extends JobError {
  override readonly exitCode = 3;
}

const SPLITS: Record<Estimate["kind"], string> = {
  request: "ask for a smaller part of it at a time",
  sprint: "plan fewer todos in this sprint",
  review: "review fewer files or commits at a time",
  squad: "use fewer agents, or a shorter prompt",
};

/** Throws if even the low estimate is over the cap. With the work's `id`, the ways on are commands that resume it. */
export function haltIfOverCap(estimate: Estimate, id?: string): void {
  const { cap, low_usd } = estimate;
  if (!cap.halts) return;
  const left = cap.left_usd < cap.usd ? `the ${formatUsd(cap.left_usd)} left of ` : "";
  const why = `Halted before spending: the low estimate of ${formatUsd(low_usd)} is over ${left}the ${cap.scope} cap of ${formatUsd(cap.usd)}.`;
  throw new CapHalt("cap", [`${why} Three ways on:`, ...waysOn(estimate, id)].join("\n  "));
}

export function waysOn({ cap, low_usd, stance, kind, sizes }: Estimate, id?: string): string[] {
  const how = id === undefined ? "run it with" : `tightship resume ${id}`;
  // The last call must be reserved on top of what the others cost.
  const enough = Math.ceil((cap.usd - cap.left_usd + (sizes.medium.cold_usd ?? 0) + low_usd) * 100) / 100;
  return [
    `1. Widen the cap: ${how} --cap ${enough}`,
    stance === "frugal"
      ? `2. Change the stance or the model. Frugal is already the cheapest stance, so: ${how} --model ID`
      : `2. Change the stance: ${how} --stance frugal`,
    `3. Split the work: ${SPLITS[kind]}.`,
  ];
}

/** One line for a plan, a receipt or a closeout. */
export function describeEstimate({ sizes: { small, medium, large } }: Estimate): string {
  if (small.warm_usd === null || medium.cold_usd === null || large.cold_usd === null) {
    return `about ${(medium.input_tokens + medium.output_tokens).toLocaleString("en")} tokens, unpriced`;
  }
  return `about ${formatUsd(medium.cold_usd)} (${formatUsd(small.warm_usd)} to ${formatUsd(large.cold_usd)})`;
}
