import { expect, it } from "vitest";
import { maskingPays, windowRemedy } from "./compaction.ts";

const rates = { cacheRead: 0.3, cacheWrite: 3.75 };
const history = (count: number, changes = {}) => ({
  turns: Array(count).fill({ whole: 1000, masked: 20 }),
  ...{ keep: 10, cold: false, rates, ...changes },
});

it("masks once carrying the old turns has cost as much as rewriting the cache", () => {
  // With 14 old turns, 102,900 tokens have been read for $0.031, and 9,280 would be rewritten for $0.032.
  expect([24, 25].map((count) => maskingPays(history(count)))).toEqual([false, true]);
});

it("masks at once when the cache is cold or saves nothing", () => {
  expect(maskingPays(history(11, { cold: true }))).toBe(true);
  expect(maskingPays(history(11, { rates: { cacheRead: 3, cacheWrite: 3 } }))).toBe(true);
});

it("never masks the newest turns", () => {
  expect(maskingPays(history(10, { cold: true }))).toBe(false);
});

it.each([
  [{ prompt: 89, history: 80, maskable: 50 }, undefined],
  [{ prompt: 95, history: 80, maskable: 50 }, "mask"],
  [{ prompt: 95, history: 80, maskable: 5 }, "summarize"],
  [{ prompt: 95, history: 3, maskable: 0 }, undefined],
  [{ prompt: 101, history: 3, maskable: 0 }, "summarize"],
  [{ prompt: 120, history: 0, maskable: 0 }, undefined],
])("with %j of 100 tokens, chooses %s", (tokens, remedy) => {
  expect(windowRemedy({ ...tokens, room: 100 })).toBe(remedy);
});
