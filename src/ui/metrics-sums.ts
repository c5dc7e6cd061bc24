export function totalOf<Key extends string>(rows: readonly Record<NoInfer<Key>, number>[], key: Key): number {
  return rows.reduce((total, row) => total + row[key], 0);
}

/** By nearest rank, so it is always a value that was seen. */
export function percentile(sorted: Float64Array, share: number): number | null {
  return sorted[Math.ceil(sorted.length * share) - 1] ?? null;
}
