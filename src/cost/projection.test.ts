import { expect, test } from "vitest";
import { billOf, projectCalls, sum } from "./projection.ts";

const rates = (input) => () => ({ input, output: input * 5, cacheWrite: input * 1.25, cacheRead: input / 10 });
const [heavy, mid, trivial] = [15, 3, 1].map(rates);
const call = (prefix, own, output) => ({ calls: 1, prefix, shared: 0, own, output, results: 0 });

/** A published review panel: five lenses, an arbiter, and a turn that triggers and posts. */
const ALL_HEAVY = [
  [5, heavy, call(10_000, 5_000, 1_000)],
  [1, heavy, call(10_000, 10_000, 2_000)],
  [1, heavy, call(0, 8_000, 1_000)],
];
const FRUGAL = [
  [5, mid, call(5_000, 1_000, 1_000)],
  [1, mid, call(5_000, 3_000, 2_000)],
  [1, trivial, call(0, 2_000, 500)],
];
const FRUGAL_LARGE = [
  [3, mid, call(5_000, 50_000, 1_000)],
  [2, mid, call(5_000, 1_000, 1_000)],
  [1, mid, call(5_000, 8_000, 3_000)],
  [1, trivial, call(0, 2_000, 500)],
];

test.each([
  [2.145, "off", ALL_HEAVY],
  [0.143, "warm", FRUGAL],
  [0.247, "cold", FRUGAL],
  [0.615, "warm", FRUGAL_LARGE],
])("the review panel comes to $%f with the cache %s", (usd, cache, panel) => {
  const lines = panel.map(
    ([count, tariff, load]) => count * sum(Object.values(billOf(projectCalls(load, cache), tariff))),
  );
  expect(Math.abs(sum(lines) - usd)).toBeLessThan(0.002);
});

test("each call of a step reads what the one before it sent, and a sibling reads what they share", () => {
  const load = { calls: 3, prefix: 1_000, shared: 400, own: 100, output: 20, results: 30 };
  const traffic = (cache) => projectCalls(load, cache).map(({ cacheRead, cacheWrite }) => `${cacheRead}+${cacheWrite}`);
  expect(traffic("cold")).toEqual(["0+1500", "1500+50", "1550+50"]);
  expect([traffic("warm")[0], traffic("sibling")[0]]).toEqual(["1000+500", "1400+100"]);
});

test("only the calls past a price tier are charged at it", () => {
  const calls = projectCalls({ ...call(0, 90_000, 0), calls: 2, results: 20_000 }, "off");
  expect(billOf(calls, (size) => rates(size > 100_000 ? 2 : 1)()).input).toBeCloseTo(0.09 + 0.22, 9);
});
