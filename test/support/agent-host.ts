import { onTestFinished } from "vitest";
import { z } from "zod";
import { apiAgent } from "../../src/agents/api/api-agent.ts";
import { configSchema } from "../../src/config/schema.ts";
import { resolveWorkspace } from "../../src/config/workspace.ts";
import { parseModelId } from "../../src/cost/model.ts";
import { openShell } from "../../src/sandbox/shell.ts";
import { startScriptedServer } from "../../src/scripted/server.ts";
import { cloneOf } from "./clone.ts";
import { tempDir } from "./git.ts";

/** One model for each wire protocol. */
export const MODELS = ["anthropic/claude-sonnet-4-5", "openai/gpt-5.2", "google/gemini-3-flash-preview", "local/qwen3"];

export const modelOf = (id: string, effort = "none") => ({ ...parseModelId(id), class: "mid", effort });

const schema = z.object({ summary: z.string(), outcome: z.enum(["advance", "revise", "reopen", "block"]) });

/** A journal and a budget in memory, which keep what passed through them. */
export function memoryLedger({ affordable = Number.POSITIVE_INFINITY } = {}) {
  const entries = [];
  const ledger = [];
  const append = async (...added) => void entries.push(...JSON.parse(JSON.stringify(added)));
  return {
    entries,
    ledger,
    journal: { read: async () => structuredClone(entries), append },
    budget: {
      async reserve(call) {
        const maxOutputTokens = Math.min(call.maxOutputTokens, affordable);
        return { id: ledger.push({ ...call, maxOutputTokens }) - 1, maxOutputTokens };
      },
      async settle({ id }, outcome, ...added) {
        ledger[id].outcome = outcome;
        await append(...added);
      },
    },
  };
}

/**
 * One session of the API loop, in a real worktree and against the scripted server. `script` may be a list of answers,
 * which are given in order, whatever the step.
 */
export async function agentSession({ script, files = { "a.txt": "one\n" }, config = {}, window, ...options }) {
  let next = 0;
  const clock = { now: 1e12 };
  const server = await startScriptedServer({
    script: Array.isArray(script) ? () => script[Math.min(next++, script.length - 1)] : script,
    now: () => clock.now,
    contextWindow: options.serverWindow,
  });
  onTestFinished(() => server.close());

  const { open, repository, clone, env, tree } = await cloneOf(files);
  const worktree = await open();
  const providers = { local: { base_url: `${server.url}/v1`, context_window: window } };
  const settings = configSchema.parse({ providers, sandbox: { enabled: false }, ...config });
  const workspace = resolveWorkspace({ cwd: repository, env });
  const shell = openShell({ settings: settings.sandbox, env, workspace, repository, readable: [clone.dir] });
  onTestFinished(() => shell.close());

  const { entries, ledger, journal, budget } = memoryLedger(options);
  const activity = [];
  const stop = new AbortController();
  const host = {
    ...{ config: settings, env: server.env, worktree, shell, journal, budget, scratch: tempDir() },
    report: (event) => activity.push(event),
    signal: stop.signal,
  };

  function run(
    { prompt, model = options.model ?? MODELS[0], effort = options.effort, ...task } = {},
    hostChanges = {},
  ) {
    return (options.agent?.(clock) ?? apiAgent)(
      {
        job: "J1",
        step: "developer_build",
        work: "R1",
        model: modelOf(model, effort),
        summarizer: modelOf("anthropic/claude-haiku-4-5"),
        prompt: { system: "You build.", shared: "", hasSibling: false, own: "Fix it.", scope: "S1", ...prompt },
        tools: ["list", "read", "search", "edit", "write", "delete", "bash", "recall"],
        access: "write",
        schema,
        accept(submitted) {
          const { data, error } = schema.safeParse(submitted);
          return data ? { result: data } : { problems: error.issues.map(({ path }) => `${path} is wrong`) };
        },
        ...task,
      },
      { ...host, ...hostChanges },
    );
  }

  return {
    ...{ run, server, host, worktree, tree, entries, ledger, activity, stop, clock },
    dir: worktree.dir,
    /** Every tool result, as the model first saw it. */
    results: () => entries.filter(({ api }) => api === "result").map(({ text }) => text),
  };
}
