import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { agentSession, MODELS } from "../../../test/support/agent-host.ts";
import { serve, stream } from "../../../test/support/raw-provider.ts";
import { FAMILIES } from "../../cost/families.ts";
import { submit, tool } from "../../scripted/by-step.ts";
import { EFFORTS } from "../../workflow/vocabulary.ts";

describe.each(MODELS)("a failed call on %s", (model) => {
  it("has the cause that the coordinator needs, is sent once, and is charged only if it was accepted", async () => {
    const cases = [
      [{ status: 401 }, "auth", "rejected"],
      [{ status: 404 }, "rejected", "rejected"],
      [{ status: 429, kind: "quota" }, "quota", "rejected"],
      [{ status: 400, kind: "context" }, "context", "rejected"],
      [{ status: 429, retryAfter: 7 }, "outage", "rejected", 7000],
      [{ status: 529 }, "outage", "rejected"],
      ["cut", "outage", "unmeasured"],
      ["hang", "outage", "unmeasured"],
    ];
    const script = cases.map(([fault]) => ({ fault, ...tool("delete", { path: "a.txt" }) }));
    const { run, server, ledger, entries, host } = await agentSession({ model, script });
    const seen = [];
    for (const [fault] of cases) {
      if (fault === "hang") host.config.limits.idle_seconds = 1;
      const { failure, retryAfterMs } = await run().catch((error) => error);
      seen.push([fault, failure.cause, ledger.at(-1).outcome.kind, ...(retryAfterMs ? [retryAfterMs] : [])]);
    }
    expect(seen).toEqual(cases);
    expect(server.calls).toHaveLength(cases.length);
    expect(entries.map(({ api }) => api)).toEqual(["open"]);
  });

  it("is settled when it is cancelled, and throws the signal's reason", async () => {
    const { run, ledger, stop } = await agentSession({ model, script: [{ fault: "hang" }] });
    const reason = new Error("cancelled");
    await expect(run({}, { report: () => stop.abort(reason) })).rejects.toBe(reason);
    expect(ledger[0].outcome).toEqual({ kind: "unmeasured" });
  });
});

describe("a connection", () => {
  const at = (url) => ({ env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "my-secret-key" } });

  it("that is refused costs nothing", async () => {
    const { run, ledger } = await agentSession({ script: [] });
    const { url, close } = await serve(() => {});
    await close();
    await expect(run({}, at(url))).rejects.toMatchObject({ failure: { cause: "outage" } });
    expect(ledger[0].outcome).toEqual({ kind: "rejected" });
  });

  it("that drops after the request was sent may have been billed", async () => {
    const { run, ledger } = await agentSession({ script: [] });
    const { url } = await serve((response) => response.destroy());
    await expect(run({}, at(url))).rejects.toMatchObject({ failure: { cause: "outage" } });
    expect(ledger[0].outcome).toEqual({ kind: "unmeasured" });
  });

  it("is not redirected, and its error never shows the key", async () => {
    const { run, server } = await agentSession({ script: [] });
    const { url } = await serve((response, { headers }) => {
      const error = { type: "moved", message: `Take ${headers["x-api-key"]} elsewhere` };
      response.writeHead(307, { location: `${server.url}/v1/messages` }).end(JSON.stringify({ type: "error", error }));
    });
    const error = await run({}, at(url)).catch((thrown) => thrown);
    expect(error.failure).toEqual({ cause: "rejected", message: expect.stringContaining("Take [key] elsewhere") });
    expect(inspect(error, { depth: 9 })).not.toContain("my-secret-key");
    expect(server.calls).toEqual([]);
  });

  it("to something that is not a model's API names the base URL", async () => {
    const { run, ledger } = await agentSession({ script: [] });
    const { url } = await serve((response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>Hi"));
    const failure = { cause: "rejected", message: expect.stringContaining("base URL") };
    await expect(run({}, at(url))).rejects.toMatchObject({ failure });
    expect(ledger[0].outcome).toEqual({ kind: "rejected" });
  });
});

describe("an OpenAI-compatible server's usage", () => {
  const call = { index: 0, id: "c", function: { name: "submit", arguments: JSON.stringify(submit().tools[0].input) } };
  const choices = [{ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }];

  it.each([
    [undefined, { kind: "unmeasured" }],
    [{ prompt_tokens: 0, completion_tokens: 0 }, { kind: "unmeasured" }],
    [
      {
        ...{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 140 },
        prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 25 },
        completion_tokens_details: { reasoning_tokens: 30 },
      },
      { kind: "measured", usage: { input: 15, cacheRead: 60, cacheWrite: 25, output: 40, reasoning: 30 } },
    ],
  ])("of %j is counted once or not at all", async (usage, outcome) => {
    const { url } = await serve((response) => stream(response, { choices, usage }));
    const config = { providers: { local: { base_url: url } } };
    const { run, ledger } = await agentSession({ model: "local/qwen3", script: [], config });
    expect(await run()).toMatchObject({ outcome: "advance" });
    expect(ledger[0].outcome).toMatchObject(outcome);
  });
});

describe("effort", () => {
  const claude = (thinking, effort) => ({ thinking, effort });
  const dropping = { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } };

  it("becomes a setting that the model has", async () => {
    const cases = [
      ["anthropic/claude-3-5-haiku-20241022", "high", {}],
      ["anthropic/claude-sonnet-4-20250514", "low", claude({ type: "enabled", budget_tokens: 2000 })],
      ["anthropic/claude-haiku-4-5", "minimal", {}],
      ["anthropic/claude-opus-4-6", "xhigh", claude({ type: "adaptive" }, "high")],
      ["anthropic/claude-sonnet-5", "none", claude({ type: "disabled" }, "low")],
      ["anthropic/claude-sonnet-5-5", "none", claude(dropping, "low")],
      ["anthropic/claude-fable-5", "xhigh", claude({ type: "adaptive" }, "xhigh")],
      ["openai/gpt-4.1", "high", {}],
      ["openai/o4-mini", "none", { effort: "low" }],
      ["openai/gpt-5-mini", "none", { effort: "minimal" }],
      ["openai/gpt-5.1", "xhigh", { effort: "high" }],
      ["openai/gpt-5.3-codex", "none", { effort: "low" }],
      ["openai/gpt-5.5", "minimal", { effort: "low" }],
      ["openai/gpt-6-luna", "none", { effort: "none" }],
      ["openai/gpt-6-astra", "none", { effort: "low" }],
      ["google/gemini-2.0-flash", "high", {}],
      ["google/gemini-2.5-pro", "none", { thinking: { thinkingBudget: 128 } }],
      ["google/gemini-3-pro-preview", "medium", { thinking: { thinkingLevel: "high" } }],
      ["google/gemini-3-flash-preview", "none", { thinking: { thinkingLevel: "minimal" } }],
      ["local/qwen3", "high", {}],
    ];
    const { run, server, ledger } = await agentSession({ script: [submit()] });
    const seen = [];
    for (const [model, effort] of cases) {
      await run({ job: model, model, effort });
      const { thinking, output_config, reasoning, generationConfig, ...body } = server.calls.at(-1).body;
      const limit = body.max_tokens ?? body.max_output_tokens ?? generationConfig.maxOutputTokens;
      expect(limit, model).toBe(ledger.at(-1).maxOutputTokens);
      const level = (output_config ?? reasoning)?.effort ?? body.reasoning_effort;
      seen.push([model, effort, { thinking: thinking ?? generationConfig?.thinkingConfig, effort: level }]);
    }
    expect(seen).toEqual(cases);
  });
});

it("sends no setting that a model refuses, at any effort, with or without a temperature", async () => {
  const older = [
    "anthropic/claude-opus-4-1",
    "anthropic/claude-opus-4-7",
    "openai/gpt-5-mini",
    "google/gemini-2.5-pro",
  ];
  const models = ["anthropic", "openai", "google"].flatMap((family) => Object.values(FAMILIES[family]));
  const { run, server, host } = await agentSession({ script: [submit()] });
  for (const model of [...MODELS, ...older, ...models]) {
    for (const effort of EFFORTS) {
      for (const temperature of [undefined, 0.2]) {
        const changes = { worktree: undefined, config: { ...host.config, temperature } };
        await run({ job: `${model} ${effort} ${temperature}`, model, effort }, changes);
      }
    }
  }
  expect(server.calls).toHaveLength(17 * EFFORTS.length * 2);
});

it("asks OpenAI to store nothing and to summarize no reasoning", async () => {
  const { run, server } = await agentSession({ model: MODELS[1], effort: "high", script: [submit()] });
  await run();
  const { store, reasoning } = server.calls[0].body;
  expect({ store, reasoning }).toEqual({ store: false, reasoning: { effort: "high" } });
});

it("turns GPT-6's reasoning off for a temperature, where it can be", async () => {
  const { run, server } = await agentSession({ effort: "high", script: [submit()], config: { temperature: 0.2 } });
  for (const model of ["openai/gpt-6-luna", "openai/gpt-6-astra"]) await run({ job: model, model });
  expect(server.calls.map(({ body }) => [body.temperature, body.reasoning.effort])).toEqual([
    [0.2, "none"],
    [undefined, "high"],
  ]);
});

it.each([MODELS[2], MODELS[3]])("tells %s of no upper bounds in a schema", async (model) => {
  const { run, server } = await agentSession({ model, script: [submit()] });
  await run({ tools: [], schema: z.object({ maxItems: z.array(z.string().max(2000)).max(1000) }) });
  expect(JSON.stringify(server.calls[0].body.tools)).toContain(
    '{"maxItems":{"type":"array","items":{"type":"string"}}}',
  );
});

describe("web_search", () => {
  const script = ({ tools, turn }) => {
    if (!tools.includes("submit")) return { text: "Version 4." };
    return turn === 0 ? tool("web_search", { query: "newest zod" }) : submit();
  };

  it.each([
    [MODELS[0], /"web_search_20250305".*"max_uses":1/, 0.01],
    [MODELS[1], /"max_tool_calls":1.*"type":"web_search"/, 0.01],
    [MODELS[2], /"googleSearch"/, 0.14],
  ])("on %s is a call of its own, with its fee reserved", async (model, request, feeUsd) => {
    const { run, server, ledger, results } = await agentSession({ model, script });
    await run({ tools: ["web_search"] });
    expect(JSON.stringify(server.calls[1].body)).toMatch(request);
    expect(ledger[1].feeUsd).toBeCloseTo(feeUsd);
    expect(results()[0]).toBe("Version 4.");
  });

  it("returns the sources, and settles the fee of the searches that were made", async () => {
    const candidates = [
      {
        content: { role: "model", parts: [{ text: "Version 4." }] },
        finishReason: "STOP",
        groundingMetadata: {
          webSearchQueries: ["zod", "zod version"],
          groundingChunks: [{ web: { uri: "https://zod.dev/v4", title: "Zod" } }],
        },
      },
    ];
    const usageMetadata = { promptTokenCount: 20, candidatesTokenCount: 5 };
    const first = {
      content: { role: "model", parts: [{ functionCall: { name: "web_search", args: { query: "zod" } } }] },
      finishReason: "STOP",
    };
    const replies = [[first], candidates];
    const { url } = await serve((response) =>
      replies.length > 0
        ? stream(response, { candidates: replies.shift(), usageMetadata })
        : response.writeHead(503).end(),
    );
    const { run, ledger, results } = await agentSession({ model: MODELS[2], script: [] });
    const env = { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "key" };
    await expect(run({ tools: ["web_search"] }, { env })).rejects.toThrow("503");
    expect(results()).toEqual(["Version 4.\nZod https://zod.dev/v4"]);
    expect(ledger[1].outcome).toMatchObject({ feeUsd: 0.028, toolsCalled: ["web_search"] });
  });

  it("returns the pages that OpenAI cites, and not all that it found", async () => {
    const item = (stage, item) => ({ type: `response.output_item.${stage}`, output_index: 0, item });
    const whole = (one, ...inside) => [item("added", one), ...inside, item("done", one)];
    const call = { type: "function_call", id: "f", call_id: "c", name: "web_search", arguments: '{"query":"zod"}' };
    const sources = ["https://zod.dev/v4", "https://example.com"].map((url) => ({ type: "url", url }));
    const annotation = { type: "url_citation", url: sources[0].url, title: "Zod", start_index: 0, end_index: 9 };
    const replies = [
      whole({ ...call, status: "completed" }),
      [
        ...whole({ type: "web_search_call", id: "w", status: "completed", action: { type: "search", sources } }),
        ...whole(
          { type: "message", id: "m" },
          { type: "response.output_text.delta", item_id: "m", delta: "Version 4." },
          { type: "response.output_text.annotation.added", annotation },
        ),
      ],
    ];
    const completed = { type: "response.completed", response: { usage: { input_tokens: 20, output_tokens: 5 } } };
    const { url } = await serve((response) =>
      replies.length > 0 ? stream(response, ...replies.shift(), completed) : response.writeHead(503).end(),
    );
    const { run, ledger, results } = await agentSession({ model: MODELS[1], script: [] });
    const env = { OPENAI_BASE_URL: url, OPENAI_API_KEY: "key" };
    await expect(run({ tools: ["web_search"] }, { env })).rejects.toThrow("503");
    expect(results()).toEqual(["Version 4.\nZod https://zod.dev/v4"]);
    expect(ledger[1].outcome.feeUsd).toBe(0.01);
  });

  it("that the account has no quota for does not hold the step up", async () => {
    const limited = (call) => (call.tools.includes("submit") ? script(call) : { fault: { status: 429 } });
    const { run, results } = await agentSession({ model: MODELS[2], script: limited });
    expect(await run({ tools: ["web_search"] })).toMatchObject({ outcome: "advance" });
    expect(results()[0]).toMatch(/^Web search is not available/);
  });

  it("is not offered where the provider has none", async () => {
    const { run, server } = await agentSession({ model: MODELS[3], script: [submit()] });
    await run({ tools: ["read", "web_search"] });
    expect(server.calls[0].tools).toEqual(["read", "recall", "submit"]);
  });
});
