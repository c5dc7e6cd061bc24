import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { planBenchmark } from "../src/benchmark/plan.ts";
import { scriptFor } from "../src/benchmark/script.ts";
import { sprintAb } from "../src/benchmark/sprint-ab.ts";
import { loadTasks } from "../src/benchmark/tasks.ts";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { startScriptedServer } from "../src/scripted/server.ts";
import { scratchEnv, startCli } from "./support/cli.ts";
import { tempDir, writeFiles } from "./support/git.ts";

const TASK = {
  "task/task.yaml": "milestone: Greet\nrequirements: It greets\ngates: []\nsetup: []\nhidden_test: sh hidden.sh\n",
  "task/repo/greeting.txt": "bye\n",
  "task/hidden/hidden.sh": "grep -q hello greeting.txt\n",
  "task/solution/greeting.txt": "hello\n",
  "team.yaml": "models: {mid: anthropic/claude-sonnet-4-6}",
};

/** A live comparison of two stances on one tiny task, with `answer` in front of the scripted team. */
async function live(overrides = {}, answer = (_call) => undefined) {
  const cwd = tempDir();
  writeFiles(cwd, TASK);
  const team = scriptFor((await loadTasks(join(cwd, "task")))[0]);
  const server = await startScriptedServer({ script: (call) => answer(call) ?? team(call) });
  onTestFinished(() => server.close());
  const env = { ...scratchEnv(), ...server.env };
  const options = {
    ...{ cwd, env, workspace: resolveWorkspace({ cwd, env }), signal: new AbortController().signal, say() {} },
    ...{ live: true, cap: 5, a: "frugal", b: "balanced", tasks: "task", runtimeConfig: "team.yaml", sandbox: false },
    ...{ repetitions: 1, maxInvocations: 50, callTimeoutSeconds: 100, runTimeoutSeconds: 170, keepWorkspaces: "none" },
    ...overrides,
  };
  return { cwd, server, options };
}

test("by default, compaction is compared on scripted answers, and both its mechanisms fire", {
  timeout: 600_000,
}, async () => {
  const [cwd, scratch] = [tempDir(), tempDir()];
  const env = { ...scratchEnv(), TMPDIR: scratch };
  const { code, json } = await startCli(["benchmark", "sprint-ab", "--json", "--output-dir", "out"], { cwd, env }).done;
  expect(json).toMatchObject({ verdict: "comparable", doubts: [], scripted: true, method: { history_events: 50 } });
  expect(code).toBe(0);
  const [off, on] = json.runs;
  expect(off.figures).toMatchObject({ events_omitted: 0, maskings: 0, tool_calls: on.figures.tool_calls });
  expect(on.figures.events_omitted).toBeGreaterThanOrEqual(34);
  expect(on.figures.maskings).toBeGreaterThan(0);
  expect(on.accounts.server.usd).toBeCloseTo(on.figures.cost_usd, 8);
  expect(on.outcome).toMatchObject({ todos_done: 2, hidden_tests: "passed" });
  expect(json.arms.b).toMatchObject({ solve_rate: null, usd_per_solved: null });
  expect(readFileSync(join(json.folder, "report.md"), "utf8")).toContain("say nothing about solve rate");
  expect(readdirSync(cwd)).toEqual(["out"]);
  expect(readdirSync(scratch).filter((name) => name.startsWith("tightship-benchmark"))).toEqual([]);
});

test("one cap bounds all the runs together, and the arms take turns at going first", async () => {
  const costly = { tools: [{ name: "list", input: {} }], outputTokens: 4_000 };
  const { server, options } = await live({ cap: 0.4, repetitions: 9, maxInvocations: 2 }, () => costly);
  const { report } = await sprintAb(options);
  expect(report.runs.slice(0, 3).map(({ arm }) => arm)).toEqual(["a", "b", "b"]);
  expect(report.runs[0]).toMatchObject({ outcome: { sprint: "max_invocations" }, figures: { calls_attempted: 2 } });
  expect(report.runs.at(-1).outcome.sprint).toBe("cap");
  expect(report.doubts[0].cause).toBe("runs_missing");
  expect(server.bill()).toBeLessThanOrEqual(0.4);
});

test("a call past its time counts as timed out, and one that the run's end cuts off as terminated", async () => {
  const stop = new AbortController();
  let calls = 0;
  const { options } = await live({ callTimeoutSeconds: 3, signal: stop.signal }, () => {
    if (++calls === 2) stop.abort();
    return { fault: "hang" };
  });
  const { report, folder } = await sprintAb(options);
  expect(report.runs).toMatchObject([
    { outcome: { sprint: "interrupted" }, figures: { calls_completed: 0, calls_terminated: 1 } },
  ]);
  expect(report.runs[0].figures.calls_timed_out).toBeGreaterThan(0);
  expect(report.saving).toBeNull();
  expect(existsSync(join(folder, "report.json"))).toBe(true);
});

test("a model with no price has an unknown cost, and never one of zero", async () => {
  const lines = [];
  const { cwd, options } = await live({ live: false, cap: undefined, say: (line) => lines.push(line) });
  writeFiles(cwd, { "team.yaml": "models: {mid: openai/unheard-of}" });
  const { report, folder } = await sprintAb(options);
  expect(report.doubts.map(({ cause }) => cause)).toEqual(["prices", "prices"]);
  expect([report.runs[0].figures.cost_usd, report.arms.a.figures.cost_usd]).toEqual([null, null]);
  const markdown = readFileSync(join(folder, "report.md"), "utf8");
  expect(markdown).toContain("| Cost | unknown | unknown |");
  expect(markdown + lines.join()).not.toContain("$0.00");
});

test("a run past its time exits 1, and its folder is kept", async () => {
  const [cwd, scratch] = [tempDir(), tempDir()];
  const args = ["benchmark", "sprint-ab", "--json", "--run-timeout-seconds", "0.001"];
  const { code, json } = await startCli(args, { cwd, env: { ...scratchEnv(), TMPDIR: scratch } }).done;
  expect(code).toBe(1);
  expect(json.runs[0].outcome.sprint).toBe("run_timeout");
  expect(existsSync(join(json.runs[0].kept, "repo", "http.mjs"))).toBe(true);
});

test.each([
  [{ cap: undefined }, {}, "needs a cap"],
  [{ b: undefined }, {}, "Name both arms"],
  [{ b: "thrifty" }, {}, "--b takes a stance"],
  [{ tasks: "task/repo" }, {}, "has no task.yaml"],
  [{}, { "task/hidden": null }, "hidden is missing or empty"],
  [{ live: false }, { "task/solution": null }, "has no solution/"],
  [{ live: false }, { "team.yaml": "models: {mid: ollama/qwen3}" }, "Measure it with --live"],
  [{}, { "team.yaml": "models: {mid: openai/unheard-of}" }, "rate_cards"],
])("%o with %o is refused before anything is spent", async (overrides, files, message) => {
  const { cwd, server, options } = await live(overrides);
  writeFiles(cwd, files);
  await expect(sprintAb(options)).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
  expect(server.calls).toEqual([]);
});

test("an arm's file and the rate cards are laid over the base, with a CLI's model on the scripted API", async () => {
  const { cwd, options } = await live({ live: false, a: "whole.yaml", rateCardFile: "rates.json" });
  const card = { input_per_million_usd: 1, output_per_million_usd: 2 };
  writeFiles(cwd, {
    "team.yaml": "models: {mid: gpt-5.5}",
    "whole.yaml": "compaction: {mask_arguments: false}",
    "rates.json": JSON.stringify({ rate_cards: { "codex_cli/gpt-5.5": card } }),
  });
  const { arms, mechanisms, env } = await planBenchmark(options);
  expect(arms[0].config).toMatchObject({
    models: { mid: "openai/gpt-5.5" },
    compaction: { mask_arguments: false },
    telemetry: { rate_cards: { "openai/gpt-5.5": card } },
  });
  expect(mechanisms).toEqual(["masking"]);
  expect(Object.keys(env)).toEqual(["PATH", "HOME"]);
});

test("each shipped task's hidden tests fail on its repository and pass on its solution", async () => {
  const tasks = await loadTasks(fileURLToPath(new URL("../tasks", import.meta.url)));
  expect(tasks).toHaveLength(3);
  for (const { repo, hidden, solution } of tasks) {
    const cwd = tempDir();
    const passesWith = (files) => {
      writeFiles(cwd, Object.fromEntries(files.map(({ path, content }) => [path, content])));
      return spawnSync(process.execPath, ["hidden.test.mjs"], { cwd, env: {} }).status === 0;
    };
    expect([passesWith([...repo, ...hidden]), passesWith(solution[0].files)]).toEqual([false, true]);
  }
});
