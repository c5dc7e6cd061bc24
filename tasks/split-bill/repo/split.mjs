import { formatCents } from "./money.mjs";

/** Shares of `cents` in proportion to `weights`, which are whole numbers. */
export function split(cents, weights) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => Math.round((cents * weight) / total));
}

/** A line for each person, from an object of their weights. */
export function receipt(cents, people) {
  const shares = split(cents, Object.values(people));
  return Object.keys(people).map((name, index) => `${name}: ${formatCents(shares[index])}`);
}
