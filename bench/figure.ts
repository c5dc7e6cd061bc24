export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** What a peer, or the plain way of doing it, measures. */
  baseline?: number;
  target?: { atMost: number } | { atLeast: number };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median time of `runs` calls, in milliseconds, after one that warms up. */
export async function timeOf(work: () => unknown, runs = 9): Promise<number> {
  const times = [];
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times.slice(1));
}
