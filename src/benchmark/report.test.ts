import { expect, test } from "vitest";
import { configSchema } from "../config/schema.ts";
import { FIGURES } from "./figures.ts";
import { reportOf } from "./report.ts";
import { reportMarkdown } from "./report-text.ts";

const config = configSchema.parse({});
const arms = ["<b>off | [x](y)", "on"].map((name) => ({ name, config }));
const PLAN = {
  live: true,
  repetitions: 1,
  tasks: [{ name: "t" }],
  mechanisms: ["window", "masking"],
  history: [],
  arms,
};
const plan = (changes = {}) => ({ ...PLAN, maxInvocations: 9, sandbox: true, ...changes });

function run(arm, usd, repetition = 1) {
  const fired = arm === "b" ? { events_omitted: 42, maskings: 1 } : {};
  return {
    ...{ arm, repetition, task: "t", kept: null, models: ["m"], may_mask: true },
    outcome: { sprint: "completed", reason: "", hidden_tests: "passed" },
    figures: { ...Object.fromEntries(Object.keys(FIGURES).map((name) => [name, 0])), cost_usd: usd, ...fired },
    accounts: {
      agents: { calls: 4, with_usage: 4, tokens: 900 },
      ledger: { calls: 4, with_usage: 4, priced: 4, usd },
      server: { calls: 4, tokens: 900, usd },
    },
  };
}

test("comparable arms give a saving, with the spread over repetitions", () => {
  const report = reportOf(plan({ repetitions: 2 }), [run("a", 3), run("b", 1), run("b", 3, 2), run("a", 5, 2)]);
  expect(report).toMatchObject({ verdict: "comparable", saving: { usd: 2, share: 0.5, ranges_overlap: true } });
  expect(report.arms.a.figures.cost_usd).toEqual({ mean: 4, min: 3, max: 5, deviation: Math.SQRT2 });
  expect(report.arms.b).toMatchObject({ solve_rate: 1, usd_per_solved: 2 });
  const markdown = reportMarkdown(report);
  expect(markdown).toContain("| Cost | $4.00 ($3.00 to $5.00) | $2.00 ($1.00 to $3.00) |");
  expect(markdown).toContain("may be chance");
  expect(markdown).not.toMatch(/<b>|\[x\]/);
});

const set = Object.assign;

test.each([
  ["runs_missing", (_b, runs) => runs.shift()],
  ["unfinished", (_b, runs) => runs.map(({ outcome }) => set(outcome, { sprint: "run_timeout" }))],
  ["outcomes_differ", (b) => set(b.outcome, { hidden_tests: "failed" })],
  ["unsolved", (_b, runs) => runs.map(({ outcome }) => set(outcome, { hidden_tests: "failed" }))],
  ["never_fired", (b) => set(b.figures, { events_omitted: 0 })],
  ["never_fired", (b) => set(b.figures, { maskings: 0 })],
  ["unreconciled", (b) => set(b.accounts.agents, { calls: 5, with_usage: 5 })],
  ["unreconciled", (b) => set(b.accounts.server, { calls: 5 })],
  ["unreconciled", (b) => set(b.accounts.server, { tokens: 901 })],
  ["unreconciled", (b) => set(b.accounts.server, { usd: 1.0001 })],
  ["usage", ({ accounts }) => [accounts.agents, accounts.ledger].map((party) => set(party, { with_usage: 3 }))],
  ["prices", (b) => set(b.accounts.ledger, { priced: 3 })],
])("%s (%#) makes the verdict inconclusive, and no saving is claimed", (cause, spoil) => {
  const runs = [run("a", 2), run("b", 1)];
  spoil(runs[1], runs);
  const report = reportOf(plan(), runs);
  expect(report).toMatchObject({ verdict: "inconclusive", saving: null });
  expect(new Set(report.doubts.map((doubt) => doubt.cause))).toEqual(new Set([cause]));
  expect(reportMarkdown(report)).not.toMatch(/Change|less than/);
});

test("on a CLI, which never masks, the window is enough, unless masking is all that is compared", () => {
  const runs = [run("a", 2), run("b", 1)].map((each) => set(each, { may_mask: false }));
  runs[1].figures.maskings = 0;
  expect(reportOf(plan(), runs).verdict).toBe("comparable");
  expect(reportOf(plan({ mechanisms: ["masking"] }), runs).verdict).toBe("inconclusive");
});
