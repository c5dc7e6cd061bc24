import { expect, test } from "vitest";
import { converse, FIRST_DECISION, percentFewer } from "../bench/squad.ts";
import { PROMPT, roundOf } from "./support/squad.ts";

test("round 8 is sent 85% less than the whole history, and still has round 1's decision word for word", async () => {
  const [ours, full] = await Promise.all([converse("mvp-team", true), converse("mvp-team", false)]);
  expect(Math.min(...ours.map((call) => call.usage.output))).toBeGreaterThan(950);
  expect(percentFewer(ours, full, (round) => round === 8)).toBeGreaterThanOrEqual(85);
  const last = ours.filter((call) => roundOf(call) === 8);
  expect(last).toHaveLength(3);
  for (const { text } of last) for (const kept of [PROMPT, FIRST_DECISION, "part-2.txt"]) expect(text).toContain(kept);
});
