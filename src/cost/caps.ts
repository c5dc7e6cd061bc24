import type { Config } from "../config/schema.ts";

const DEFAULT_CAPS = { request: 5, sprint: 25, review: 1, day: 50 };
export type CapScope = keyof typeof DEFAULT_CAPS;

export interface Cap {
  scope: CapScope;
  usd: number;
  /** A cap that the owner set also counts a subscription's API-equivalent dollars. A default one counts only money. */
  explicit: boolean;
}

/** A squad is as much work as a sprint, and has that cap. */
export function capFor(kind: CapScope | "squad", config: Config, flag?: number): Cap {
  const scope = kind === "squad" ? "sprint" : kind;
  const set = flag ?? config.caps[scope];
  return { scope, usd: set ?? DEFAULT_CAPS[scope], explicit: set !== undefined };
}

export function capCounts(cap: Cap, onSubscription: boolean): boolean {
  return cap.explicit || !onSubscription;
}

/** Enough digits to tell small amounts apart, and never a zero for an amount that is not. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd >= 1 || Number(usd.toFixed(2)) === usd ? 2 : 4)}`;
}
