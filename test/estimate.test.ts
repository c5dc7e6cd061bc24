import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { configSchema } from "../src/config/schema.ts";
import { capFor } from "../src/cost/caps.ts";
import { estimateWork } from "../src/cost/estimate.ts";
import { FAMILIES } from "../src/cost/families.ts";
import { PRICE_LIST } from "../src/cost/prices.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { pastSteps } from "../src/store/estimate-history.ts";
import { STANCES } from "../src/workflow/vocabulary.ts";
import { MODEL, scratchEnv, startCli } from "./support/cli.ts";
import { tempDir, writeFiles } from "./support/git.ts";
import { inProcess } from "./support/in-process.ts";
import { inTurn, smallProject, todo, write } from "./support/small-project.ts";

function estimate(outline, { stance = "balanced", model, cap, settings = {}, ...terms } = {}) {
  const config = configSchema.parse(settings);
  const lineup = { config, stance, model, family: "anthropic" };
  return estimateWork(outline, { lineup, cap: capFor(outline.kind, config, cap), ...terms });
}

const REQUEST = { kind: "request" };
const review = (diffTokens, more) => ({
  kind: "review",
  diffTokens,
  lenses: ["correctness", "security"].map((name) => ({ name, tools: [] })),
  ...more,
});

describe("with no key, no login and no workspace", () => {
  const run = (cwd, ...args) => startCli(["estimate", ...args], { cwd, env: scratchEnv() }).done;

  test("a request's estimate says which family it assumes, and creates nothing", async () => {
    const cwd = tempDir();
    const { code, stdout } = await run(cwd, "Add a --quiet flag");
    expect(code).toBe(0);
    for (const line of [
      /assumes the anthropic family/,
      /planner_draft +heavy +medium +anthropic\/\S+ +\d+ +\$[\d.]+ +list read search recall/,
      /large +\d+ +\d+ +[\d.]+M +[\d.]+k +\$[\d.]+ +\$[\d.]+/,
      /frugal .*\nbalanced \* .*\nquality .*\nunbounded /,
      /Dominant cost +developer_build/,
      /The request cap of \$5\.00 holds/,
      PRICE_LIST.date,
    ]) {
      expect(stdout).toMatch(line);
    }
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("a sprint's costs rise with size and stance, and a warm cache is cheaper", async () => {
    const { json } = await run(tempDir(), "sprint", "--todos", "3", "--family", "OpenAI", "--json");
    expect(json).toMatchObject({ family: "openai", family_assumed: false, cap: { scope: "sprint", usd: 25 } });
    expect(json.steps.find(({ step }) => step === "developer_build")).toMatchObject({
      runs: 3,
      model: FAMILIES.openai.mid,
    });
    for (const costs of [json.stances.map((row) => row.medium), Object.values(json.sizes)]) {
      const cold = costs.map((cost) => cost.cold_usd);
      expect(cold).toEqual([...new Set(cold)].sort((a, b) => a - b));
      expect(costs.every((cost) => cost.warm_usd < cost.cold_usd)).toBe(true);
    }
  });

  test("a review over its cap shows the three ways on, and its graph joins the lenses at the arbiter", async () => {
    const { json } = await run(tempDir(), "review", "--tokens", "50000", "--cap", "0.05", "--json");
    expect(json.cap).toMatchObject({ halts: true, fits: [], ways_on: { length: 3 } });
    const arbiter = json.steps.length - 1;
    expect(json.mermaid.match(/s\d+ --> s\d+/g)).toEqual(
      json.steps.slice(0, -1).map((_, lens) => `s${lens} --> s${arbiter}`),
    );
  });

  test("a squad's estimate follows its profile, and an unpriced model has tokens and no dollars", async () => {
    const cwd = tempDir();
    writeFiles(cwd, { "prompt.txt": "Build a shop." });
    const { json } = await run(
      cwd,
      "squad",
      "--profile",
      "full-stack",
      "--rounds",
      "8",
      "--model",
      "ollama/qwen",
      "--json",
    );
    expect(json.sizes.large.steps.map(({ step, runs }) => `${step} ${runs}`)).toContain("squad_qa 8");
    expect(json.sizes.large).toMatchObject({ cold_usd: null, input_tokens: expect.any(Number) });
    expect(json.cap).toMatchObject({ applies: false, halts: false });
  });

  test.each([["--cap=-1"], ["sprint", "--todos", "5000"], ["--family", "openai", "--model", MODEL]])(
    "%s is a usage error",
    async (...args) => expect((await run(tempDir(), ...args)).code).toBe(2),
  );
});

test.each(STANCES)("under %s, the steps, models and tools of the estimate are those of a run", async (stance) => {
  const edit = (text) => [write("greeting.txt", text), submit()];
  const project = await smallProject({
    planner_draft: [submit({ todos: [todo({ risk: "medium" })] })],
    developer_build: edit("a bug\n"),
    developer_revision: edit("hello world\n"),
  });
  const { steps } = (await project.run("estimate", "--stance", stance, "--json")).json;
  expect(project.server.calls).toEqual([]);
  await (await inProcess(project)).do({ stance });
  const seen = project.server.calls.filter((call) => call.turn === 0);
  expect(steps.map(({ step, model, tools }) => [step, model, [...tools, "submit"].sort()])).toEqual(
    seen.map(({ step, model, tools }) => [step, `anthropic/${model}`, tools.toSorted()]),
  );
});

test("under quality, a high-risk todo's estimate has the panel's steps, as its run has", async () => {
  const project = await smallProject({
    planner_draft: [submit({ todos: [todo({ risk: "high" })] })],
    developer_build: [write("greeting.js", "export const greeting = 'hello world';\n"), submit()],
    ...{
      lens_correctness: [submit()],
      lens_security: [submit()],
      lens_coverage: [submit()],
      lens_description: [submit()],
    },
  });
  const { sizes } = (await project.run("estimate", "--stance", "quality", "--json")).json;
  expect((await (await inProcess(project)).do({ stance: "quality" })).status).toBe("completed");
  const estimated = sizes.large.steps.map(({ step }) => step);
  expect(estimated).toEqual(expect.arrayContaining([...new Set(project.server.calls.map(({ step }) => step))]));
  expect(estimated).toEqual(expect.arrayContaining(["lens_correctness", "arbiter"]));
  expect(estimated).not.toContain("architect_review");
});

test("a review's estimate has the workspace's own lenses, less the skipped ones, and splits a large diff", async () => {
  const project = await smallProject({}, { config: { review: { skip_lenses: ["Coverage"] } } });
  writeFiles(project.root, { "lenses/style.md": "---\nclass: trivial\n---\nCheck the style.\n" });
  const { steps } = (await project.run("estimate", "review", "--tokens", "100000", "--json")).json;
  expect(steps.map((step) => `${step.step} ${step.class} ${step.runs}`)).toEqual([
    "lens_correctness mid 2",
    "lens_security mid 2",
    "lens_description trivial 1",
    "lens_style trivial 2",
    "arbiter mid 1",
  ]);
});

test("planned todos are estimated by their own risks, with no planning left to pay for", () => {
  const { sizes } = estimate({ kind: "sprint", todos: [{ risk: "low" }, { risk: "high" }] }, { stance: "frugal" });
  expect(Object.fromEntries(sizes.small.steps.map(({ step, runs }) => [step, runs]))).toEqual({
    architect_guidance: 1,
    developer_build: 2,
    architect_review: 1,
    qa_validation: 2,
  });
});

test("lenses pay for the diff once, and a split diff's low estimate still counts every part", () => {
  const [first, second] = estimate(review(50_000), { stance: "frugal" }).sizes.small.steps;
  expect(second.cold_usd).toBeLessThan(first.cold_usd / 5);
  expect(estimate(review(2_000_000, { parts: 40 })).cap.halts).toBe(true);
  expect(estimate(review(200_000, { parts: 4 })).cap.halts).toBe(false);
});

test("the cap check counts what is spent, and leaves a subscription alone unless the owner set a cap", () => {
  expect(estimate(REQUEST, { spentUsd: 4.99 }).cap).toMatchObject({ halts: true, fits: [] });
  const subscriber = { model: "claude-sonnet-5-5", subscriptions: ["claude"] };
  expect(estimate(REQUEST, { ...subscriber, spentUsd: 5 }).cap).toMatchObject({ applies: false, halts: false });
  expect(estimate(REQUEST, { ...subscriber, cap: 0 }).cap.halts).toBe(true);
});

test("the ledger replaces the assumed token counts, and never raises the low estimate", async () => {
  const long = [{ ...tool("list"), outputTokens: 9_000 }, write("greeting.txt", "hello world\n"), submit()];
  const project = await smallProject({ developer_build: long });
  const crew = await inProcess(project);
  const calibrated = () => estimate(REQUEST, { model: MODEL, history: pastSteps(crew.store) });
  const { cost_usd } = await crew.do({ model: MODEL });
  const before = calibrated();
  expect(before).toEqual(estimate(REQUEST, { model: MODEL }));
  await crew.do({ model: MODEL });
  await crew.do({ model: MODEL });

  const { sizes, low_usd } = calibrated();

  expect(sizes.small.steps.map((step) => step.calibrated)).toEqual([true, true, true, true]);
  expect(sizes.small.cold_usd / cost_usd).toBeCloseTo(1, 1);
  expect(sizes.small.warm_usd).toBeLessThan(sizes.small.cold_usd);
  expect(low_usd).toBe(before.low_usd);
  expect((await project.run("estimate", "--model", MODEL)).stdout).toContain(
    "this workspace's ledger for 4 of 6 steps",
  );
});

test("work over its cap halts with exit 3 and three ways on, and the first of them continues it", async () => {
  const project = await smallProject();
  const { code, json } = await project.do("Greet the world", "--cap", "0.01");
  expect([code, json]).toMatchObject([3, { status: "blocked", commit: null, steps: [], cost_usd: 0 }]);
  expect(json.reason).toMatch(/Widen the cap.*\n.*Change the stance.*\n.*Split the work/);
  expect((await project.run("resume", "--cap", "0.02")).code).toBe(3);
  expect(project.server.calls).toEqual([]);

  const [, command] = /Widen the cap: tightship (.*)/.exec(json.reason);
  expect((await project.run(...command.split(" "), "--json")).json).toMatchObject({ id: json.id, status: "completed" });
});

test("a sprint over its cap halts too, and stays open", async () => {
  const project = await smallProject();
  const crew = await inProcess(project);
  const halted = await crew.sprint(1, { model: MODEL, cap: 0.01 });
  expect(halted).toMatchObject({ cause: "cap", reason: expect.stringContaining("the sprint cap"), steps: [] });
  expect((await crew.resume(halted.id, { cap: 1 })).status).toBe("completed");
});

test.each(["anthropic", "openai", "google"])(
  "on %s, a cap at the low estimate is admitted, and is too little even for the cheapest answer",
  async (provider) => {
    const project = await smallProject({ planner_draft: [submit({ document: "Nothing to do." })] });
    const crew = await inProcess(project);
    const model = FAMILIES[provider].mid;
    const { low_usd } = estimate({ kind: "request", taskTokens: 5 }, { model });
    const stopped = await crew.do({ model, cap: low_usd * 1.001 });
    expect(stopped.reason).toMatch(/^Stopped at the request cap/);
    expect((await crew.resume(stopped.id, { cap: low_usd * 2 })).status).toBe("completed");
  },
);

test("work under way is not refused for the steps that it has paid for", async () => {
  const models = { heavy: "anthropic/claude-opus-5-5", mid: "anthropic/claude-haiku-5-5" };
  const developer_build = inTurn([{ fault: { status: 401 } }], [write("greeting.txt", "hello world\n"), submit()]);
  const crew = await inProcess(await smallProject({ developer_build }, { config: { models } }));
  const paused = await crew.do();
  const cap = paused.cost_usd + 0.01;
  expect(estimate(REQUEST, { settings: { models }, cap }).cap.halts).toBe(true);
  expect((await crew.resume(paused.id, { cap })).status).toBe("completed");
});
