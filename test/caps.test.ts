import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FAMILIES } from "../src/cost/families.ts";
import { parseModelId } from "../src/cost/model.ts";
import { NO_USAGE } from "../src/cost/usage.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { runJob } from "../src/steps/run-job.ts";
import { deliveredBranches, MODEL, openProject } from "./support/cli.ts";
import { git, makeRepo, writeFiles } from "./support/git.ts";
import { inProcess } from "./support/in-process.ts";
import { randomFrom } from "./support/random.ts";
import { PASS, SMALL_FILES, smallProject, team, todo, write } from "./support/small-project.ts";
import { independentTodos } from "./support/sprint-team.ts";

const PROVIDERS = ["anthropic", "openai", "google"];
const model = MODEL;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const ledgerTotal = ({ store }) => store.get("SELECT total(charged_usd) AS usd FROM ledger").usd;

async function open(steps, options) {
  const project = await smallProject(steps, options);
  return { project, server: project.server, ...(await inProcess(project)) };
}

/** A developer who writes `outputTokens` on each of `turns` calls before the change. */
const wordy = (turns, outputTokens) => [
  ...Array.from({ length: turns }, (_, turn) => ({ ...tool("search", { pattern: `word${turn}` }), outputTokens })),
  write("greeting.txt", "hello world\n"),
  submit(),
];

describe.each(PROVIDERS)("with random usage on %s", (provider) => {
  /** Developers never finish, read files of any size, and now and then write all that their call allows. */
  async function spendthrifts(seed, steps, caps) {
    const random = randomFrom(`${provider} ${seed}`);
    const noise = () => Array.from({ length: random.int(5, 300) }, () => random.next().toString(36)).join("\n");
    const files = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`notes/${index}.md`, noise()]));
    const flight = { now: 0, most: 0 };
    const everyone = { arrived: 0 };
    everyone.here = new Promise((resolve) => Object.assign(everyone, { resolve }));
    async function developer_build(call) {
      flight.most = Math.max(flight.most, ++flight.now);
      if (call.turn === 0 && ++everyone.arrived === 8) everyone.resolve();
      await everyone.here;
      flight.now--;
      return {
        ...tool("read", { path: `notes/${call.turn % 20}.md` }),
        reasoning: random.chance(0.5) ? "Thinking." : undefined,
        outputTokens: random.chance(0.4) ? 1e6 : random.int(20, 2_000),
        delayMs: random.int(0, 30),
      };
    }
    const config = { models: FAMILIES[provider], caps, limits: { output_tokens: 4_000 }, sprint: { parallel: 8 } };
    return { flight, ...(await open({ ...steps, developer_build }, { files, config })) };
  }

  test.each([1, 2])("eight todos never take the bill past the sprint's cap (seed %i)", async (seed) => {
    const cap = 0.6 + randomFrom(seed).next() / 2;
    const crew = await spendthrifts(seed, independentTodos(8), {});
    const sprint = await crew.sprint(8, { cap });

    expect([sprint.cause, crew.flight.most]).toEqual(["cap", 8]);
    expect(crew.server.bill()).toBeLessThanOrEqual(cap);
    expect(crew.server.bill()).toBeGreaterThan(cap * 0.75);
    expect(sprint.cost_usd).toBeCloseTo(crew.server.bill(), 9);
    expect(ledgerTotal(crew)).toBeCloseTo(crew.server.bill(), 9);
  });

  test("eight requests keep to their own caps and, together, to the day's", async () => {
    const crew = await spendthrifts(3, {}, { day: 0.9 });
    const caps = [0.09, 0.1, 0.11, 0.12, 1, 1, 1, 1];
    const requests = await Promise.all(caps.map((cap) => crew.do({ cap, stance: "frugal" })));

    expect(crew.flight.most).toBe(8);
    for (const [index, { id, cause, cost_usd }] of requests.entries()) {
      const billed = sum(crew.server.calls.filter((call) => call.work === id).map((call) => call.usd));
      expect(cause).toBe("cap");
      expect(billed).toBeLessThanOrEqual(caps[index]);
      expect(cost_usd).toBeCloseTo(billed, 9);
    }
    const stoppedAt = requests.map(({ reason }) => /the (\w+) cap/.exec(reason)[1]);
    expect(new Set(stoppedAt)).toEqual(new Set(["request", "day"]));
    expect(crew.server.bill()).toBeLessThanOrEqual(0.9);
  });

  test("cached and reasoning tokens are counted once, at their own price", async () => {
    const thinking = wordy(3, 3_000).map((answer) => ({ ...answer, reasoning: "Thinking." }));
    const crew = await open({ developer_build: thinking }, { config: { models: FAMILIES[provider] } });
    const request = await crew.do({}, "Greet the world, and be kind about it. ".repeat(500));

    const rows = crew.store.all(
      "SELECT input, cache_read AS cacheRead, cache_write AS cacheWrite, output, reasoning, usd FROM ledger",
    );
    expect(rows).toEqual(
      crew.server.calls.map(({ usage, usd }) => ({
        ...usage,
        // Anthropic's usage does not say how much of the output was reasoning.
        reasoning: provider === "anthropic" ? expect.any(Number) : usage.reasoning,
        usd: expect.closeTo(usd, 12),
      })),
    );
    expect(sum(rows.map((row) => row.cacheRead))).toBeGreaterThan(4_000);
    expect(request.status).toBe("completed");
  });
});

test("one long step stops within its cap with exit 3, and resume --cap finishes it without paying twice", async () => {
  const project = await smallProject({ developer_build: wordy(8, 1_500) });
  const stopped = await project.do("Greet the world", "--cap", "0.15");
  expect([stopped.code, stopped.json.status, stopped.json.commit]).toEqual([3, "blocked", null]);
  expect(stopped.json.next).toBe(`tightship resume ${stopped.json.id} --cap USD`);
  expect(project.server.bill()).toBeLessThanOrEqual(0.15);
  expect(deliveredBranches(project.repo)).toEqual([]);

  const { code, json } = await project.run("resume", "--cap", "1", "--json");

  expect([code, git(project.repo, "show", `${json.commit}:greeting.txt`)]).toEqual([0, "hello world"]);
  const turns = project.server.calls.filter((call) => call.step === "developer_build").map((call) => call.turn);
  expect(turns).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  expect(json.cost_usd).toBeCloseTo(project.server.bill(), 9);
});

test("a call's output limit is lowered to what the cap can pay", async () => {
  const crew = await open({ planner_draft: [{ ...submit({ todos: [todo()] }), outputTokens: 1e6 }] });
  const request = await crew.do({ model, cap: 0.1 });
  const [call, ...later] = crew.server.calls;
  expect(call.body.max_tokens).toBeGreaterThan(2_000);
  expect(call.usage.output).toBe(call.body.max_tokens);
  expect([request.cause, later]).toEqual(["cap", []]);
  expect(crew.server.bill()).toBeLessThanOrEqual(0.1);
});

test("a call that is short only because of another's reservation waits, and keeps its whole output limit", async () => {
  const crew = await open(independentTodos(3));
  // Each call holds about $0.26, so only one fits at a time.
  const sprint = await crew.sprint(3, { model, cap: 0.45 });
  expect(sprint.status).toBe("completed");
  expect(new Set(crew.server.calls.map((call) => call.body.max_tokens))).toEqual(new Set([16_000]));
  expect(crew.store.get("SELECT total(waited_ms) AS ms FROM jobs").ms).toBeGreaterThan(0);
});

test("a prompt past a model's long-context threshold is reserved and billed at the higher tier", async () => {
  const haiku = FAMILIES.anthropic.trivial;
  const steps = { developer_build: wordy(8, 15_000) };
  const crew = await open(steps, { config: { compaction: { enabled: false } } });
  const stopped = await crew.do({ model: haiku, cap: 0.13 });
  expect(stopped.cause).toBe("cap");
  expect(crew.server.bill()).toBeLessThanOrEqual(0.13);

  const done = await crew.resume(stopped.id, { cap: 1 });

  expect(done.cost_usd).toBeCloseTo(crew.server.bill(), 9);
  const rates = crew.store.all("SELECT DISTINCT price ->> 'output' AS output FROM ledger");
  expect(rates).toEqual([{ output: 0.5 }, { output: 2.5 }]);
});

test.each([
  [undefined, [80]],
  [
    [0.25, 0.5],
    [25, 50],
  ],
])("with warn_at %j, each threshold warns once", async (warn_at, thresholds) => {
  const rate_cards = { [model]: { input_per_million_usd: 0.1, output_per_million_usd: 15 } };
  const crew = await open(
    { developer_build: wordy(40, 1_000) },
    { config: { caps: { warn_at }, telemetry: { rate_cards } } },
  );
  await crew.do({ model, cap: 0.4 });
  const percents = crew.warnings.map((text) => Number(/^(\d+)% of the request cap of \$0\.40 is used/.exec(text)[1]));
  expect(percents.map((percent, index) => percent >= thresholds[index] && percent < thresholds[index] + 8)).toEqual(
    thresholds.map(() => true),
  );
});

test("the day's cap stops later work, and the next day lifts it", async () => {
  const project = await smallProject(
    { developer_build: wordy(2, 1_500) },
    { config: { caps: { day: 0.14 }, sprint: { timezone: "UTC" } } },
  );
  let now = Date.parse("2027-03-01T23:00:00Z");
  const crew = await inProcess(project, { clock: { now: () => now, at: () => () => {} } });
  expect((await crew.do({ model })).status).toBe("completed");
  const second = await crew.do({ model });
  expect(second.reason).toMatch(/the day cap of \$0\.14.*Raise caps\.day/);
  expect((await crew.resume(second.id, { cap: 100 })).cause).toBe("cap");
  expect(project.server.bill()).toBeLessThanOrEqual(0.14);

  now += 2 * 3_600_000;
  expect((await crew.resume(second.id)).status).toBe("completed");
});

test("an accepted call that dies with no usage stays charged at its reservation, and is marked unmeasured", async () => {
  const cut = [{ ...submit(), fault: "cut" }];
  const crew = await open({ architect_review: () => cut.shift() ?? submit() });
  const stopped = await crew.do({ model, cap: 0.2 });
  expect(stopped).toMatchObject({ cause: "cap", spend: { unmeasured: 1 } });
  expect(stopped.spend.usd + stopped.spend.heldUsd).toBeCloseTo(0.2, 3);
  expect(crew.server.bill()).toBeLessThan(0.1);
  expect((await crew.resume(stopped.id, { cap: 1 })).status).toBe("completed");
});

test("a context that cannot be compacted blocks once, with no loop", async () => {
  const crew = await open({}, { contextWindow: 200 });
  expect(await crew.do({ model })).toMatchObject({ status: "blocked", cause: "context", cost_usd: 0 });
  expect(crew.server.calls).toHaveLength(1);
});

test("a web search's fee is charged with its tokens", async () => {
  const crew = await open();
  crew.coordinator.runtime.runJob = async (order, { budget }) => {
    const facts = { model: { ...parseModelId(MODEL), class: "mid", effort: "low" }, purpose: "work", tools: [] };
    const held = await budget.reserve({ ...facts, inputTokens: 0, maxOutputTokens: 16_000, feeUsd: 0.14 });
    await budget.settle(held, { kind: "measured", usage: NO_USAGE, toolsCalled: [], feeUsd: 0.028 });
    return {
      type: "job_failed",
      job: order.job.id,
      failure: { cause: "internal", message: `${held.maxOutputTokens}` },
    };
  };
  expect(await crew.do({ model, cap: 0.201 })).toMatchObject({ reason: "4066", cost_usd: 0.028 });
});

describe("a model that the price list does not know", () => {
  const local = "local/qwen";
  const card = { input_per_million_usd: 2, output_per_million_usd: 8, cached_input_per_million_usd: 0.5 };
  const config = (settings) => (server) => ({ providers: { local: { base_url: `${server.url}/v1` } }, ...settings });

  test("is shown as unpriced and bounded by tokens", async () => {
    const settings = { caps: { tokens: 30_000 } };
    const crew = await open({ developer_build: wordy(20, 1_000) }, { config: config(settings) });
    const request = await crew.do({ model: local });
    expect(request).toMatchObject({ cause: "cap", cost_usd: null, spend: { unpriced: crew.server.calls.length } });
    expect(request.notes.join()).toContain("Unpriced, and bounded by 30,000 tokens");
    expect(request.reason).toContain("Raise caps.tokens");
    const tokens = sum(crew.server.calls.map(({ usage }) => usage.input + usage.cacheRead + usage.output));
    expect(tokens).toBeLessThanOrEqual(30_000);
  });

  test("refuses an explicit cap with the rate card to add, also when the config changes in mid-work", async () => {
    const crew = await open(
      {
        planner_draft() {
          crew.project.configure(config({ models: { mid: local } })(crew.server));
          return submit({ todos: [todo()] });
        },
      },
      { config: config({ models: { mid: model } }) },
    );
    await expect(crew.do({ model: local, cap: 1 })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining('"local/qwen": {input_per_million_usd'),
    });
    expect((await crew.do({ cap: 1 })).reason).toContain("local/qwen has no known price");
    expect(crew.project.steps()).toEqual(["planner_draft"]);
  });

  test("is priced by its rate card, and a later card leaves the bill alone", async () => {
    const rates = () => ({ input: 2, output: 8, cacheRead: 0.5, cacheWrite: 2 });
    const settings = config({ telemetry: { rate_cards: { [local]: card } } });
    const crew = await open({ developer_build: wordy(3, 1_000) }, { config: settings, rates });
    const { id, cost_usd } = await crew.do({ model: local, cap: 1 });
    expect(cost_usd).toBeCloseTo(crew.server.bill(), 9);
    crew.project.configure(config({})(crew.server));
    expect((await crew.project.run("show", id, "--json")).json.cost_usd).toBe(cost_usd);
  });

  test("with a flat price is charged once for each step, up to a cap that it meets exactly", async () => {
    const settings = config({ telemetry: { rate_cards: { [local]: { per_invocation_usd: 0.1 } } } });
    const crew = await open({}, { config: settings });
    const stopped = await crew.do({ model: local, cap: 0.3 });
    expect(stopped).toMatchObject({ cause: "cap", cost_usd: expect.closeTo(0.3, 9), spend: { calls: 4 } });
    expect(await crew.resume(stopped.id, { cap: 0.4 })).toMatchObject({ status: "completed" });
  });
});

describe("on a subscription login", () => {
  /** Stands in for the CLI, which reports each call afterwards and may report it twice. Each call is $3 of input. */
  async function subscriber(config) {
    const env = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy" };
    const project = await openProject({ repo: makeRepo(SMALL_FILES), script: team(), config, env });
    writeFiles(project.env.HOME, { "bin/claude": "#!/bin/sh\nexit 1\n" });
    chmodSync(join(project.env.HOME, "bin/claude"), 0o755);
    async function agent(task, { budget, worktree }) {
      await budget.check(task.model);
      const call = { model: task.model, purpose: "work", tools: [], key: task.job, ms: 3_600_000 };
      const outcome = { kind: "measured", usage: { ...NO_USAGE, input: 1_000_000 }, toolsCalled: [] };
      await budget.record(call, outcome);
      await budget.record(call, outcome);
      if (task.step === "developer_build") writeFiles(worktree.dir, { "greeting.txt": "hello world\n" });
      return task.accept({ ...PASS.tools[0].input, todos: [todo()] }).result;
    }
    const crew = await inProcess(project, {
      runJob: (order, host) => runJob(order, { ...host, agentFor: () => agent }),
    });
    return (options) => crew.do({ model: "claude-sonnet-4-6", ...options });
  }

  test("the default dollar caps do not apply, and a call that is reported twice counts once", async () => {
    const request = await (await subscriber({}))();
    expect(request).toMatchObject({ status: "completed", cost_usd: 12, spend: { calls: 4, subscription: 4 } });
    expect(request.notes.join()).toContain("API-equivalent");
  });

  test.each([
    [{ caps: { tokens: 1_500_000 } }, {}, "the bound of 1,500,000 tokens"],
    [{ caps: { hours: 1.5 } }, {}, "the bound of 1.5 hours"],
    [{ caps: { hours: 1.5 }, telemetry: { enabled: false } }, {}, "the bound of 1.5 hours"],
    [{ caps: { day: 4 } }, {}, "the day cap of $4.00"],
    [{}, { cap: 4 }, "the request cap of $4.00"],
  ])("%j with %j stops at the first report past %s", async (config, options, bound) => {
    const request = await (await subscriber(config))(options);
    expect(request).toMatchObject({ cause: "cap", reason: expect.stringContaining(bound), spend: { calls: 2 } });
  });
});

test("a negative or non-numeric cap or rate is exit 2, with nothing spent", async () => {
  const project = await smallProject();
  for (const cap of ["-1", "plenty"]) expect((await project.do("Greet", `--cap=${cap}`)).code).toBe(2);
  for (const config of [{ caps: { day: -1 } }, { telemetry: { rate_cards: { x: { per_invocation_usd: "free" } } } }]) {
    project.configure(config);
    expect((await project.do("Greet")).code).toBe(2);
  }
  expect(project.server.calls).toEqual([]);
});
