import type { Tariff } from "./prices.ts";
import { costOf, inputTokens, NO_USAGE, type Usage } from "./usage.ts";

/** The tokens of one step, in the order of their cache life. */
export interface Load {
  calls: number;
  /** Tools and system prompt, which an earlier run leaves in the cache. */
  prefix: number;
  /** What sibling steps have in common, such as a diff. */
  shared: number;
  /** The rest of the first call. */
  own: number;
  /** For each call: what the model writes, and what its tools answer. */
  output: number;
  results: number;
}

/** What is in the cache when a step starts: nothing, its prefix, or all that it shares with a sibling. */
export type CacheState = "off" | "cold" | "warm" | "sibling";

/** The usage of each call. A call reads what the one before it sent, and writes only what a later one will read. */
export function projectCalls(load: Load, cache: CacheState): Usage[] {
  const { calls, prefix, shared, own, output, results } = load;
  const growth = output + results;
  return Array.from({ length: calls }, (_, call) => {
    const sent = prefix + shared + own + call * growth;
    if (cache === "off") return { ...NO_USAGE, input: sent, output };
    const cacheRead = call > 0 ? sent - growth : { cold: 0, warm: prefix, sibling: prefix + shared }[cache];
    const input = calls === 1 ? own : 0;
    return { ...NO_USAGE, input, cacheRead, cacheWrite: sent - cacheRead - input, output };
  });
}

/** USD for each kind of token. */
export type Bill = Record<"input" | "cacheRead" | "cacheWrite" | "output", number>;

/** Each call is priced by its own size, since some models charge more past a size of input. */
export function billOf(calls: readonly Usage[], tariff: Tariff): Bill {
  const priced = calls.map((usage) => ({ usage, rates: tariff(inputTokens(usage)) }));
  const line = (kind: keyof Bill) =>
    sum(priced.map(({ usage, rates }) => costOf({ ...NO_USAGE, [kind]: usage[kind] }, rates)));
  return { input: line("input"), cacheRead: line("cacheRead"), cacheWrite: line("cacheWrite"), output: line("output") };
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
