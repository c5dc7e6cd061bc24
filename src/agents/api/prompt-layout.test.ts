import { countTokens } from "gpt-tokenizer";
import { expect, it } from "vitest";
import { agentSession, MODELS } from "../../../test/support/agent-host.ts";
import { inputTokens } from "../../cost/usage.ts";
import { submit, tool } from "../../scripted/by-step.ts";

const DIFF = "+ const total = price * count;\n".repeat(400);
const lens = (job, hasSibling) => ({ job, tools: [], prompt: { shared: DIFF, own: `${job} ${DIFF}`, hasSibling } });

it("lets siblings read the shared part, and writes nothing after it", async () => {
  const { run, server } = await agentSession({ script: [submit()] });
  await run(lens("security", true), { worktree: undefined });
  await run(lens("tests", true), { worktree: undefined });
  const [first, second] = server.calls.map(({ usage }) => usage);
  expect(first.input).toBeGreaterThan(countTokens(DIFF));
  expect(second).toMatchObject({ cacheRead: first.cacheWrite, cacheWrite: 0 });
  expect(second.cacheRead).toBeGreaterThan(countTokens(DIFF));
  expect(server.calls[0].tools).toEqual(["submit"]);
});

it("writes nothing for a step with no tools and no sibling", async () => {
  const { run, server } = await agentSession({ script: [submit()] });
  await run(lens("alone", false));
  expect(server.calls[0].usage.cacheWrite).toBe(0);
});

it("reads all of the previous call, however many tools it ran", async () => {
  const tools = Array.from({ length: 25 }, (_, n) => ({ name: "read", input: { path: `${n}` } }));
  const { run, server } = await agentSession({ script: [tool("list"), { tools }, submit()] });
  await run({ prompt: { own: DIFF } });
  const [, second, third] = server.calls.map(({ usage }) => usage);
  expect(third.cacheRead).toBe(inputTokens(second));
});

it("gives OpenAI the same cache key for siblings, and stores nothing there", async () => {
  const { run, server } = await agentSession({ model: MODELS[1], script: [submit()] });
  await run(lens("security", true));
  await run(lens("tests", true));
  const [first, second] = server.calls.map(({ body }) => body);
  expect(first).toMatchObject({ store: false, prompt_cache_key: expect.any(String) });
  expect(second.prompt_cache_key).toBe(first.prompt_cache_key);
});

it.each([
  [true, true],
  [false, false],
])("with prompt_cache %s, asks for caching: %s", async (prompt_cache, asked) => {
  const { run, server } = await agentSession({ script: [submit()], config: { prompt_cache } });
  for (const model of [MODELS[0], MODELS[1], "local/anthropic/claude-sonnet-4.5"]) await run({ job: model, model });
  const asks = server.calls.map(({ body }) => /cache_control|prompt_cache_key/.test(JSON.stringify(body)));
  expect(asks).toEqual([asked, asked, asked]);
});

it("sends no worktree path and no half of a character, even from the brief", async () => {
  const { run, server, dir } = await agentSession({ script: [submit()] });
  await run({ prompt: { own: `Error at ${dir}/a.txt:1 \ud83d` } });
  expect(server.calls[0].text).toContain("Error at ./a.txt:1 \uFFFD");
});

it("describes the developer's tools in under 500 tokens", async () => {
  const { run, server } = await agentSession({ script: [submit()] });
  await run();
  const tools = server.calls[0].body.tools.filter(({ name }) => name !== "submit");
  expect(countTokens(JSON.stringify(tools))).toBeLessThan(500);
});
