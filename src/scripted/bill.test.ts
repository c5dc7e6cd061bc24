import { generateText, streamText } from "ai";
import { describe, expect, test } from "vitest";
import { submit, tool } from "./by-step.ts";
import { PROTOCOLS, start, TOOLS, words } from "./test-clients.ts";

const rates = () => ({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 });
const cached = (ttl) => ({ anthropic: { cacheControl: { type: "ephemeral", ttl } } });

describe.each(PROTOCOLS)("%s", (protocol) => {
  test("reports cached and reasoning tokens so that its client counts each once", async () => {
    const script = () => ({ reasoning: words(30), text: words(10) });
    const { server, model } = await start(protocol, { script, rates });
    await generateText({ model, prompt: words(5120), providerOptions: cached() });
    const messages = [
      { role: "user", content: words(5120) },
      { role: "user", content: words(100, "more") },
    ];
    messages[0].providerOptions = cached();

    expect(await streamText({ model, messages }).usage).toMatchObject({
      inputTokens: 5220,
      inputTokenDetails: { noCacheTokens: 100, cacheReadTokens: 5120 },
      outputTokens: 40,
      outputTokenDetails: { reasoningTokens: 30 },
    });
    const cold = 5120 * (protocol === "anthropic" ? 3.75 : 3);
    expect(server.bill()).toBeCloseTo((cold + 5120 * 0.3 + 100 * 3 + 2 * 40 * 15) / 1e6, 12);
  });

  test("cuts text off at the limit", async () => {
    const { model } = await start(protocol, { script: () => ({ text: words(100) }) });
    const result = streamText({ model, prompt: "Talk", maxOutputTokens: 20 });
    expect([await result.text, await result.finishReason]).toEqual([words(20), "length"]);
    expect(await result.usage).toMatchObject({ outputTokens: 20 });
  });

  test("a tool call that is cut off does not run", async () => {
    const { model } = await start(protocol, { script: () => tool("read", { path: words(100) }) });
    const result = streamText({ model, prompt: "Read", tools: TOOLS, maxOutputTokens: 20 });
    expect([await result.finishReason, await result.toolResults]).toEqual(["length", []]);
    expect(await result.usage).toMatchObject({ outputTokens: 20 });
  });

  test("pads the output up to the limit, and keeps the tool call whole", async () => {
    const { model } = await start(protocol, { script: () => ({ ...submit(), text: "Done.\n", outputTokens: 500 }) });
    for (const maxOutputTokens of [100, 1000]) {
      expect(await generateText({ model, prompt: "Go", tools: TOOLS, maxOutputTokens })).toMatchObject({
        usage: { outputTokens: Math.min(500, maxOutputTokens) },
        toolCalls: [{ input: { outcome: "advance" } }],
      });
    }
  });
});

test("counts special tokens as plain text, and a long run of one character", async () => {
  const { server, model } = await start("openai-chat");
  await generateText({ model, prompt: "<|endoftext|>" });
  await generateText({ model, prompt: "a".repeat(80_000) });
  expect(server.calls.map(({ usage }) => usage.input)).toEqual([7, 10_000]);
});

test.each([
  ["anthropic", "claude-haiku-4-5", undefined, 5000 * 1.25 + 100 * 5],
  ["anthropic", "claude-haiku-4-5", "1h", 5000 * 2 + 100 * 5],
  ["openai-responses", "gpt-5", undefined, 5000 * 1.25 + 100 * 10],
  ["google", "gemini-2.5-pro", undefined, 5000 * 1.25 + 100 * 10],
  ["openai-chat", "an-unknown-model", undefined, 0],
])("without rates, %s bills %s at its list price (ttl %s)", async (protocol, name, ttl, microUsd) => {
  const { server, model } = await start(protocol, { name, script: () => ({ text: words(100) }) });
  await generateText({ model, prompt: words(5000), providerOptions: cached(ttl) });
  expect(server.bill()).toBeCloseTo(microUsd / 1e6, 12);
});
