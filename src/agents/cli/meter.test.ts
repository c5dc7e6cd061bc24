import * as fc from "fast-check";
import { expect, it } from "vitest";
import { NO_USAGE } from "../../cost/usage.ts";
import { createMeter } from "./meter.ts";

const sum = (usages) =>
  Object.fromEntries(Object.keys(NO_USAGE).map((kind) => [kind, usages.reduce((all, usage) => all + usage[kind], 0)]));

it("bills each model's total exactly, whichever calls were reported one by one, and however often", async () => {
  const counts = fc.record({ input: fc.nat(99), cacheRead: fc.nat(99), cacheWrite: fc.nat(99), output: fc.nat(99) });
  const usage = counts.map((rest) => ({ ...rest, reasoning: Math.floor(rest.output / 2) }));
  const calls = fc.array(fc.record({ usage, reported: fc.boolean() }));
  const property = fc.property(calls, usage, fc.constantFrom("m", "m-dated"), async (made, side, model) => {
    const ledger = new Map();
    const budget = { record: async (call, outcome) => ledger.has(call.key) || ledger.set(call.key, { call, outcome }) };
    for (const _ of ["first", "again"]) {
      const meter = createMeter({ task: { model: { name: "m" }, tools: [] }, budget, run: "r", purpose: "work" });
      for (const [key, call] of made.entries()) if (call.reported) await meter.record({ ...call, key, model }, []);
      await meter.recordRest({ m: sum(made.map((call) => call.usage)), small: side });
    }
    const billed = (name) =>
      sum([...ledger.values()].flatMap(({ call, outcome }) => (call.model.name === name ? outcome.usage : [])));
    expect([billed("m"), billed("small")]).toEqual([sum(made.map((call) => call.usage)), side]);
  });
  await fc.assert(property, { seed: 1 });
});
