import type { Effort } from "../workflow/vocabulary.ts";
import type { Model } from "./model.ts";
import type { Load } from "./projection.ts";
import type { Seat } from "./stances.ts";

export const SIZES = ["small", "medium", "large"] as const;
export type Size = (typeof SIZES)[number];

type BySize = readonly [small: number, medium: number, large: number];

export function atSize(values: BySize, size: Size): number {
  return values[({ small: 0, medium: 1, large: 2 } as const)[size]];
}

/** These are assumptions, which stand only until the workspace's ledger has runs of the step. */
const USUAL: Record<Seat, Pick<Load, "prefix" | "output" | "results"> & { calls: BySize }> = {
  research: { calls: [3, 8, 16], prefix: 1_000, output: 200, results: 1_200 },
  planner: { calls: [3, 8, 16], prefix: 1_500, output: 300, results: 1_200 },
  advisor: { calls: [2, 5, 10], prefix: 1_000, output: 250, results: 1_200 },
  developer: { calls: [8, 25, 60], prefix: 1_500, output: 270, results: 550 },
  review: { calls: [2, 4, 8], prefix: 1_200, output: 250, results: 1_000 },
  qa: { calls: [2, 5, 10], prefix: 1_200, output: 250, results: 600 },
  lens: { calls: [1, 2, 4], prefix: 800, output: 600, results: 1_200 },
  arbiter: { calls: [1, 1, 1], prefix: 800, output: 600, results: 0 },
  intake: { calls: [1, 1, 1], prefix: 800, output: 150, results: 0 },
};

const BRIEF: BySize = [700, 1_500, 3_000];

/** Reasoning tokens in one call. */
export const REASONING: Record<Effort, number> = {
  none: 0,
  minimal: 50,
  low: 150,
  medium: 400,
  high: 1_000,
  xhigh: 2_000,
};

/** The instructions and tools that a coding-agent CLI adds to every call. */
const CLI_PREAMBLE = 8_000;

export function usualLoad(seat: Seat, size: Size): Load {
  const { calls, ...tokens } = USUAL[seat];
  return { ...tokens, calls: atSize(calls, size), shared: 0, own: atSize(BRIEF, size) };
}

export function loadOn(model: Model, load: Load): Load {
  const prefix = load.prefix + (model.backend === "api" ? 0 : CLI_PREAMBLE);
  return { ...load, prefix, output: load.output + REASONING[model.effort] };
}
