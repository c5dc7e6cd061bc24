import type { Price } from "./prices.ts";

/** A step cannot do useful work with less, so below this it stops rather than pay for a cut-off answer. */
export const MIN_OUTPUT_TOKENS = 2_000;

/** One bound on spending, in its own unit: dollars or tokens. */
export interface Allowance {
  limit: number;
  /** Charged for calls that have ended. */
  settled: number;
  /** Held for calls in flight. */
  reserved: number;
  /** The call's worst case: a fixed part for its input, and a part for each output token. */
  inputPrice: number;
  outputPrice: number;
}

export type Decision<Bound> =
  | { type: "grant"; maxOutputTokens: number }
  /** The call is short only because of calls in flight, which usually settle far below what they hold. */
  | { type: "wait" }
  | { type: "stop"; bound: Bound };

export function decideReservation<Bound extends Allowance>(wanted: number, bounds: readonly Bound[]): Decision<Bound> {
  const short = bounds.find((bound) => affordable(bound, 0) < Math.min(wanted, MIN_OUTPUT_TOKENS));
  if (short) return { type: "stop", bound: short };
  const maxOutputTokens = Math.min(wanted, ...bounds.map((bound) => affordable(bound, 0)));
  if (bounds.some((bound) => affordable(bound, bound.reserved) < maxOutputTokens)) return { type: "wait" };
  return { type: "grant", maxOutputTokens };
}

function affordable(bound: Allowance, held: number): number {
  const left = bound.limit - bound.settled - held - bound.inputPrice;
  if (bound.outputPrice > 0) return Math.max(Math.floor(left / bound.outputPrice), 0);
  // Three flat prices of 0.1 fit a cap of 0.3, though their sum in floating point does not.
  return left < -1e-12 ? 0 : Number.POSITIVE_INFINITY;
}

/** For a backend that cannot reserve: whether anything more that it does would be past the bound. */
export function isSpent(bound: Allowance): boolean {
  return affordable(bound, 0) < 1;
}

/** Any of the input may be written to the cache, which is dearer than sending it. `feeUsd` is for a provider's own tools. */
export function worstCase(
  price: Price | undefined,
  inputTokens: number,
  feeUsd = 0,
): Pick<Allowance, "inputPrice" | "outputPrice"> {
  if (!price) return { inputPrice: 0, outputPrice: 0 };
  if ("perInvocation" in price) return { inputPrice: price.perInvocation, outputPrice: 0 };
  return {
    inputPrice: (inputTokens * Math.max(price.input, price.cacheWrite, price.cacheRead)) / 1e6 + feeUsd,
    outputPrice: price.output / 1e6,
  };
}
