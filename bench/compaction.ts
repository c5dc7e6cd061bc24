import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { AgentHost, AgentTask } from "../src/agents/agent.ts";
import { createApiAgent } from "../src/agents/api/api-agent.ts";
import { configSchema } from "../src/config/schema.ts";
import { type History, maskingPays } from "../src/context/compaction.ts";
import { type Model, parseModelId } from "../src/cost/model.ts";
import type { Worktree } from "../src/repo/worktree.ts";
import type { Shell } from "../src/sandbox/shell.ts";
import { submit } from "../src/scripted/by-step.ts";
import { type Answer, startScriptedServer } from "../src/scripted/server.ts";
import { createFiller, type RecordedCall, readShape } from "./compaction/shape.ts";
import type { Figure } from "./figure.ts";

interface Policy {
  maskArguments: boolean;
  shouldMask(history: History, call: number): boolean;
}

const MODEL: Model = { ...parseModelId("anthropic/claude-sonnet-4-5"), class: "mid", effort: "none" };
/** Output is the same under every policy, so it is left out of the bill. */
const RATES = { input: 3, cacheWrite: 3.75, cacheRead: 0.3, output: 0 };
const SYSTEM_TOKENS = 2000;
/** Of a tool call's recorded size, what its path and JSON take up here. */
const ARGUMENT_FRAME = { bash: 4, file: 16 };

const WHEN_IT_PAYS: Policy = { maskArguments: true, shouldMask: maskingPays };
const FULL_HISTORY: Policy = { maskArguments: false, shouldMask: () => false };
const EVERY_25: Policy = { maskArguments: false, shouldMask: (_, call) => call % 25 === 0 };

/** The least that each baseline's bill must be, as a multiple of ours. */
const LENGTHS: { calls?: number; full?: number; every25?: number }[] = [
  { calls: 5, full: 1 },
  { calls: 20, full: 1 },
  { calls: 60, full: 1 },
  { calls: 150, full: 2.4, every25: 1.5 },
  { every25: 2 },
];

export async function run(): Promise<Figure[]> {
  const ours = await replay(WHEN_IT_PAYS);
  const full = await replay(FULL_HISTORY);
  const every25 = await replay(EVERY_25);
  return LENGTHS.flatMap(({ calls = ours.length, ...targets }) => {
    // No policy knows when the run will end, so a shorter run is the start of the whole one.
    const bill = (costs: number[]) => costs.slice(0, calls).reduce((sum, usd) => sum + usd, 0);
    const against = (name: string, costs: number[], atLeast: number | undefined): Figure => ({
      name: `${calls} calls: input bill of ${name}, over ours`,
      value: bill(costs) / bill(ours),
      unit: "x",
      ...(atLeast && { target: { atLeast } }),
    });
    return [
      { name: `${calls} calls: input bill`, value: bill(ours), unit: "USD", baseline: bill(full) },
      against("cached full history", full, targets.full),
      against("masking results every 25 calls", every25, targets.every25),
    ];
  });
}

/** What the server bills for the input of each call of the recorded run. */
async function replay(policy: Policy): Promise<number[]> {
  const { openingTokens, turns } = readShape();
  const fill = createFiller();
  const dir = mkdtempSync(join(tmpdir(), "tightship-bench-"));
  mkdirSync(join(dir, "src"));
  const outputs: string[] = [];
  let settled = 0;
  let files = 0;
  const now = () => (turns[settled]?.second ?? 0) * 1000;

  /** Prepares the file or the output that makes the real tool give a result of the recorded size. */
  function stage({ tool, file, argumentTokens, resultTokens }: RecordedCall) {
    const path = `src/${file}-${files++}.ts`;
    const size = Math.max(2, argumentTokens - ARGUMENT_FRAME.file);
    if (tool === "bash") {
      outputs.push(fill(resultTokens));
      return { command: fill(argumentTokens - ARGUMENT_FRAME.bash) };
    }
    if (tool === "write") return { path, content: fill(size) };
    const text = fill(tool === "read" ? resultTokens : size / 2);
    writeFileSync(join(dir, path), text);
    return tool === "read" ? { path } : { path, old: text, new: fill(size / 2) };
  }

  function script(): Answer {
    const turn = turns[settled];
    if (!turn || settled === turns.length - 1) return submit();
    return { text: fill(turn.textTokens), tools: turn.calls.map((call) => ({ name: call.tool, input: stage(call) })) };
  }

  const server = await startScriptedServer({ script, now, rates: () => RATES });
  const config = configSchema.parse({
    compaction: { mask_arguments: policy.maskArguments },
    limits: { calls_per_step: turns.length },
    // The recorded run is a dialogue, in which many replies call no tool.
    workflow_contract: { repair_limit: turns.length },
  });
  const shell: Pick<Shell, "run"> = {
    run: async () => ({ ended: "exited", exitCode: 0, output: outputs.shift() ?? "", ms: 0 }),
  };
  const worktree: Pick<Worktree, "dir" | "snapshot"> = { dir, snapshot: async () => String(files) };
  const host: AgentHost = {
    ...{ config, env: server.env, scratch: dir, shell: shell as Shell, worktree: worktree as Worktree },
    journal: { read: async () => [], append: async () => {} },
    budget: {
      reserve: async ({ maxOutputTokens }) => ({ id: settled, maxOutputTokens }),
      settle: async () => void settled++,
      check: async () => {},
      record: async () => {},
    },
    report(activity) {
      if (activity.type === "compacted" && activity.how === "summarized") throw new Error("The run was summarized.");
    },
    signal: new AbortController().signal,
  };
  const task: AgentTask<unknown> = {
    ...{ job: "bench", step: "developer_build", work: "bench", model: MODEL, summarizer: MODEL, access: "write" },
    prompt: { system: fill(SYSTEM_TOKENS), shared: "", hasSibling: false, own: fill(openingTokens), scope: "" },
    tools: ["read", "edit", "write", "bash", "recall"],
    schema: z.object({ summary: z.string(), outcome: z.string() }),
    accept: (result) => ({ result }),
  };

  try {
    await createApiAgent({ now, shouldMask: (history) => policy.shouldMask(history, settled + 1) })(task, host);
    if (server.calls.length !== turns.length) throw new Error(`${server.calls.length} calls of ${turns.length}`);
    return server.calls.map(({ usd }) => usd);
  } finally {
    await server.close();
    rmSync(dir, { recursive: true });
  }
}
