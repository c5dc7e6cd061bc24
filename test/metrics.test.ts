import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { FAMILIES } from "../src/cost/families.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { countAttempt, enqueue, markSent } from "../src/store/outbox.ts";
import { metricsCsv } from "../src/ui/metrics-text.ts";
import { viewMetrics } from "../src/ui/metrics-view.ts";
import { MODEL, scratchEnv, startCli } from "./support/cli.ts";
import { tempDir } from "./support/git.ts";
import { inProcess } from "./support/in-process.ts";
import { PASS, smallProject, write } from "./support/small-project.ts";
import { independentTodos } from "./support/sprint-team.ts";

const model = MODEL;
const sum = (values) => values.reduce((total, value) => total + value, 0);

async function open(steps, options, overrides) {
  const project = await smallProject(steps, options);
  const crew = await inProcess(project, overrides);
  const metrics = (by = "role", filter = {}) => viewMetrics(crew.store, filter, by);
  const findings = () => Object.fromEntries(metrics().checklist.map(({ check, findings }) => [check, findings]));
  return { project, calls: project.server.calls, metrics, findings, ...crew };
}

test("the totals are the server's own, in every format, and no format holds prompt or reply text", async () => {
  const crew = await open({
    developer_build: [
      { ...write("greeting.txt", "hello zebra\n"), reasoning: "Zebra.", outputTokens: 1_500 },
      submit({ outcome: "zebra" }),
      submit({ summary: "Greet the zebra" }),
    ],
  });
  await crew.do({ model: FAMILIES.openai.mid }, "Greet the zebra");
  const outputs = await Promise.all([["--json"], [], ["--csv"]].map((flags) => crew.project.run("metrics", ...flags)));
  const [{ json }, text, csv] = outputs;

  const billed = (kind) => sum(crew.calls.map((call) => call.usage[kind]));
  const usd = expect.closeTo(crew.project.server.bill(), 9);
  const developer = crew.calls.findLast((call) => call.step === "developer_build").usage;
  expect(json.total).toMatchObject({
    ...{ calls: 6, repairs: 1, sessions: 4, accepted_todos: 1, usage_coverage: 1, price_coverage: 1 },
    ...{
      uncached_tokens: billed("input"),
      cached_tokens: billed("cacheRead"),
      cache_write_tokens: billed("cacheWrite"),
    },
    ...{ output_tokens: billed("output"), reasoning_tokens: billed("reasoning") },
    ...{ cost_usd: usd, cost_per_accepted_todo_usd: usd },
    session_size_max_tokens: developer.input + developer.cacheRead + developer.cacheWrite,
  });
  for (const key of ["gate_ms", "git_ms", "session_age_max_ms", "reasoning_tokens"])
    expect(json.total[key]).toBeGreaterThan(0);
  expect(text.stdout).toMatch(/^developer +3 +1 .*\$0\.\d+$[\s\S]*Checklist/m);
  const [head, ...rows] = csv.stdout
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  expect(sum(rows.map((row) => Number(row[head.indexOf("cost_usd")])))).toEqual(usd);
  expect(outputs.filter(({ stdout }) => /zebra/i.test(stdout))).toEqual([]);
  expect(JSON.stringify(crew.store.all("SELECT * FROM ledger"))).not.toMatch(/zebra/i);
});

test("every grouping adds up, and filters combine", async () => {
  let now = Date.now() - 72 * 3_600_000;
  const developer_build = (call) => [write(`${crew.calls.length}.txt`, "done\n"), submit()][call.turn];
  const crew = await open(
    { ...independentTodos(2), developer_build },
    {},
    { clock: { now: () => now++, at: () => () => {} } },
  );
  const sprint = await crew.sprint(2);
  now = Date.now();
  const request = await crew.do();

  const calls = (by, filter) => Object.fromEntries(crew.metrics(by, filter).groups.map((row) => [row.key, row.calls]));
  expect(calls("role")).toEqual({ research: 1, planner: 2, developer: 8, architect: 4, qa: 4 });
  expect(calls("model")).toEqual({ [FAMILIES.anthropic.heavy]: 2, [FAMILIES.anthropic.mid]: 17 });
  expect(calls("sprint")).toEqual({ [sprint.id]: 10, "(no sprint)": 9 });
  expect(calls("request")).toEqual({ [sprint.id]: 2, [`${sprint.id}-t1`]: 4, [`${sprint.id}-t2`]: 4, [request.id]: 9 });
  expect(crew.metrics("day").groups.map((row) => [row.calls, row.accepted_todos])).toEqual([
    [10, 2],
    [9, 2],
  ]);
  expect(calls("step", { request: `${sprint.id}-t2`, role: "developer" })).toEqual({ developer_build: 2 });
  expect(calls("step", { request: request.id, sprint: sprint.id })).toEqual({});

  const total = async (...flags) => (await crew.project.run("metrics", "--json", ...flags)).json.total.calls;
  const bySprint = ["--sprint-id", sprint.id.toUpperCase(), "--agent", "QA"];
  const totals = await Promise.all([
    total(),
    total("--hours", "96"),
    total(...bySprint),
    total(...bySprint, "--hours", "1"),
  ]);
  expect(totals).toEqual([9, 19, 2, 0]);
});

test("latency percentiles are values that were seen, and channels count sends and retries", async () => {
  const crew = await open();
  const { id } = await crew.do({ model });
  crew.store.run("UPDATE ledger SET ms = id * 100");
  for (const key of ["a", "b"]) enqueue(crew.store, "discord", { key, work: id, payload: "text" }, Date.now());
  for (let attempt = 0; attempt < 3; attempt++) countAttempt(crew.store, 1);
  markSent(crew.store, 1, Date.now());
  expect(crew.metrics()).toMatchObject({
    total: { latency_p50_ms: 300, latency_p95_ms: 500 },
    channels: [{ channel: "discord", sent: 1, retries: 2, pending: 1, given_up: 0 }],
  });
});

test("unknown usage and unknown prices lower the coverage, and are never zero", async () => {
  const faults = [{ fault: { status: 500 } }, { ...PASS, fault: "cut" }];
  const config = { role_defaults: { developer: { model: "anthropic/unheard-of" } } };
  const crew = await open({ qa_validation: () => faults.shift() ?? PASS }, { config });
  await crew.do();
  const { total, groups } = crew.metrics();
  expect(total).toMatchObject({ calls: 6, rejected: 1, usage_coverage: 5 / 6, price_coverage: 3 / 6 });
  expect(total).toMatchObject({ cost_usd: null, cost_per_accepted_todo_usd: null });
  expect(total.queue_wait_ms).toBeGreaterThan(0);
  expect(groups.filter((row) => row.cost_usd === null).map((row) => row.key)).toEqual(["developer"]);
});

test("the checklist names each kind of waste that the ledger shows, and none that it does not", async () => {
  const files = { "AGENTS.md": "Keep the greeting kind and short.\n".repeat(700) };
  const steps = independentTodos(5);
  const everyTool = { tools: ["list", "read", "search", "recall", "bash"].map((name) => tool(name).tools[0]) };
  const careless = await open(
    { ...steps, qa_validation: [submit({ outcome: "?" }), PASS] },
    { files, config: { prompt_cache: false } },
  );
  await careless.sprint(5, { model, stance: "frugal" });
  expect(careless.findings()).toEqual({
    one_class: [expect.stringContaining(`Every step ran on ${model}`)],
    cache_misses: ["developer_build", "qa_validation"].map((step) =>
      expect.stringContaining(`${step} missed the cache on 5 of 5`),
    ),
    unused_tools: [
      expect.stringMatching(/^developer_build was sent (?!.*write)/),
      expect.stringMatching(/^qa_validation .*bash/),
    ],
    frequent_repairs: [expect.stringContaining("qa_validation needed 5 repairs in 5 runs")],
  });

  const careful = await open({ ...steps, qa_validation: [everyTool, PASS] }, { files });
  await careful.sprint(5, { stance: "frugal" });
  expect(careful.findings()).toEqual({
    one_class: [],
    cache_misses: [],
    unused_tools: [expect.stringMatching(/^developer_build/)],
    frequent_repairs: [],
  });
});

test("with telemetry off the ledger keeps dollars alone, and the cap holds as before", async () => {
  const developer_build = [{ ...tool("list"), outputTokens: 1e6 }];
  const crew = await open({ developer_build }, { config: { telemetry: { enabled: false } } });
  expect((await crew.do({ model, cap: 0.1 })).cause).toBe("cap");
  expect(crew.project.server.bill()).toBeLessThanOrEqual(0.1);
  expect(crew.store.all("SELECT DISTINCT input, output, ms, tools_offered, tools_called FROM ledger")).toEqual([
    { input: null, output: null, ms: null, tools_offered: "", tools_called: null },
  ]);
  expect(crew.metrics().total).toMatchObject({
    ...{ calls: 2, calls_without_telemetry: 2, output_tokens: null, latency_p50_ms: null },
    cost_usd: expect.closeTo(crew.project.server.bill(), 9),
  });
});

test("a name that a CLI reported stays text in a spreadsheet", async () => {
  const crew = await open();
  await crew.do({ model });
  crew.store.run("UPDATE ledger SET model = ?", '\t=SUM(1,"2")\n');
  expect(metricsCsv(crew.metrics("model")).split("\n")[1]).toMatch(/^"'=SUM\(1,""2""\)",5,/);
});

test("no data is exit 0 and creates nothing, and bad flags are exit 2", async () => {
  const cwd = tempDir();
  const run = (...args) => startCli(["metrics", ...args], { cwd, env: scratchEnv() }).done;
  expect(await run("--request-id", "r-none")).toMatchObject({ code: 0, stdout: "No model calls match.\n" });
  for (const flags of [
    ["--hours", "0"],
    ["--by", "colour"],
    ["--csv", "--json"],
  ])
    expect((await run(...flags)).code).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});
