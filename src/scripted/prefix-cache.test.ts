import { generateText } from "ai";
import { describe, expect, test } from "vitest";
import { start, TOOLS, words } from "./test-clients.ts";

const MINUTE = 60_000;
const BREAKPOINT = {
  anthropic: { cacheControl: { type: "ephemeral" } },
  openai: { promptCacheBreakpoint: { mode: "explicit" } },
};
const plain = (text) => ({ type: "text", text });
const marked = (text) => ({ ...plain(text), providerOptions: BREAKPOINT });

/** `send` gives the tokens that were read from and written to the cache, as the client saw them. */
async function open(protocol, options) {
  const clock = { ms: 0 };
  const { model, modelNamed } = await start(protocol, { now: () => clock.ms, ...options });
  async function send(content, settings) {
    const { usage } = await generateText({ model, messages: [{ role: "user", content }], ...settings });
    return [usage.inputTokenDetails.cacheReadTokens, usage.inputTokenDetails.cacheWriteTokens ?? 0];
  }
  return { clock, send, modelNamed };
}

describe("Anthropic", () => {
  const shared = words(2000);

  test("caches only up to a breakpoint", async () => {
    const { send } = await open("anthropic");
    expect(await send([plain(shared)])).toEqual([0, 0]);
    expect(await send([marked(shared), plain("first")])).toEqual([0, 2000]);
    expect(await send([marked(shared), marked(words(50))])).toEqual([2000, 50]);
    expect(await send([plain(shared)])).toEqual([0, 0]);
    expect(await send([marked(`${shared} more`)])).toEqual([0, 2001]);
  });

  test.each([
    ["claude-sonnet-5-5", 512],
    ["claude-sonnet-4-6", 1024],
    ["claude-haiku-4-5", 4096],
  ])("%s caches from %i tokens", async (name, minimum) => {
    const { send } = await open("anthropic", { name });
    expect(await send([marked(words(minimum - 1))])).toEqual([0, 0]);
    expect(await send([marked(words(minimum))])).toEqual([0, minimum]);
  });

  test("a breakpoint looks at 20 blocks", async () => {
    const { send } = await open("anthropic");
    const after = (blocks) => [plain(shared), ...Array(blocks - 1).fill(plain("x")), marked("y")];
    await send([marked(shared)]);
    expect(await send(after(20))).toEqual([0, 2020]);
    expect(await send(after(19))).toEqual([2000, 19]);
  });

  test("an entry lives five minutes from its last use", async () => {
    const { send, clock } = await open("anthropic");
    const reads = [];
    for (const minute of [0, 4, 8, 13]) {
      clock.ms = minute * MINUTE;
      reads.push((await send([marked(shared)]))[0]);
    }
    expect(reads).toEqual([0, 2000, 2000, 0]);
  });

  test("siblings that are sent before a response has begun all pay for the write", async () => {
    const waiting = [];
    const script = () =>
      new Promise((resolve) => {
        if (waiting.push(resolve) >= 2) for (const answer of waiting) answer({ text: "Done." });
      });
    const { send } = await open("anthropic", { script });
    expect(await Promise.all([send([marked(shared)]), send([marked(shared)])])).toEqual(Array(2).fill([0, 2000]));
    expect(await send([marked(shared)])).toEqual([2000, 0]);
  });

  test("other tools, system prompt, tool choice, effort or model miss", async () => {
    const { send, modelNamed } = await open("anthropic");
    const reads = async (change) => (await send([marked(shared)], { tools: TOOLS, ...change }))[0];
    await reads();
    expect(await reads()).toBeGreaterThan(2000);
    expect(await reads({ tools: { read: TOOLS.read } })).toBe(0);
    expect(await reads({ instructions: "Be brief." })).toBe(0);
    expect(await reads({ providerOptions: { anthropic: { disableParallelToolUse: true } } })).toBe(0);
    expect(await reads({ providerOptions: { anthropic: { effort: "low" } } })).toBe(0);
    expect(await reads({ model: modelNamed("claude-sonnet-4-5") })).toBe(0);
  });
});

describe("OpenAI", () => {
  test("caches any prefix from 1,024 tokens, in steps of 128", async () => {
    const { send, clock } = await open("openai-responses");
    await send(words(2000));
    expect(await send(`${words(1023)} other`)).toEqual([0, 0]);
    expect(await send(`${words(1300)} other`)).toEqual([1280, 0]);
    clock.ms = 5 * MINUTE;
    expect(await send(words(2000))).toEqual([0, 0]);
  });

  test("another cache key or effort misses", async () => {
    const { send } = await open("openai-responses");
    const reads = async (openai) => (await send(words(1024), { providerOptions: { openai } }))[0];
    await reads({ promptCacheKey: "a" });
    expect(await reads({ promptCacheKey: "a" })).toBe(1024);
    expect(await reads({ promptCacheKey: "b" })).toBe(0);
    expect(await reads({ promptCacheKey: "a", reasoningEffort: "high" })).toBe(0);
  });

  test("from GPT-5.6 on, writes are billed, and a shared start needs a breakpoint", async () => {
    const { send, clock } = await open("openai-responses", { name: "gpt-6-sol" });
    expect(await send([plain(words(2000)), plain("a")])).toEqual([0, 2001]);
    expect(await send([marked(words(2000)), plain("b")])).toEqual([0, 2001]);
    clock.ms = 29 * MINUTE;
    expect(await send([marked(words(2000)), plain("c")])).toEqual([2000, 1]);
    const explicit = { providerOptions: { openai: { promptCacheOptions: { mode: "explicit" } } } };
    expect(await send(words(3000), explicit)).toEqual([0, 0]);
  });

  test("from GPT-5.6 on, a prefix is found up to 20 user messages back", async () => {
    const { send } = await open("openai-responses", { name: "gpt-6-sol" });
    const after = (count) => ({
      messages: [words(2000), ...Array(count).fill("x")].map((content) => ({ role: "user", content })),
    });
    await send(words(2000));
    expect(await send("", after(21))).toEqual([0, 2021]);
    expect(await send("", after(20))).toEqual([2000, 20]);
  });
});

test.each([
  ["gemini-2.5-flash", 2048],
  ["gemini-3.5-flash", 4096],
])("%s caches any prefix from %i tokens", async (name, minimum) => {
  const { send } = await open("google", { name });
  await send(words(5000));
  expect(await send(`${words(minimum - 1)} other`)).toEqual([0, 0]);
  expect(await send(`${words(minimum)} other`)).toEqual([minimum, 0]);
});
