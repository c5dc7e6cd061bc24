/** The tokens of one call. The four kinds that are billed do not overlap, whatever the provider reports. */
export interface Usage {
  /** Input that was neither read from nor written to the cache. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** All output, reasoning included. */
  output: number;
  /** The part of `output` that was reasoning. */
  reasoning: number;
}

/** USD per million tokens. */
export interface Rates {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };

export function inputTokens(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function costOf(usage: Usage, rates: Rates): number {
  const { input, cacheRead, cacheWrite, output } = usage;
  return (
    (input * rates.input + cacheRead * rates.cacheRead + cacheWrite * rates.cacheWrite + output * rates.output) / 1e6
  );
}
