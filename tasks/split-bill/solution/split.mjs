import { formatCents } from "./money.mjs";

/** Shares of `cents` in proportion to `weights`, which are whole numbers. */
export function split(cents, weights) {
  if (cents < 0) return split(-cents, weights).map((share) => 0 - share);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const shares = weights.map((weight) => Math.floor((cents * weight) / total));
  const left = shares.reduce((rest, share) => rest - share, cents);
  const remainder = (index) => (cents * weights[index]) % total;
  const byRemainder = [...weights.keys()].sort((a, b) => remainder(b) - remainder(a));
  for (const index of byRemainder.slice(0, left)) shares[index]++;
  return shares;
}

/** A line for each person, from an object of their weights. */
export function receipt(cents, people) {
  const shares = split(cents, Object.values(people));
  return Object.keys(people).map((name, index) => `${name}: ${formatCents(shares[index])}`);
}
