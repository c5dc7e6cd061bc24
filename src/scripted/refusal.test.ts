import { generateText, isStepCount } from "ai";
import { describe, expect, test } from "vitest";
import { tool } from "./by-step.ts";
import { newSeal } from "./protocols/ids.ts";
import { post, start, TOOLS } from "./test-clients.ts";

const user = (content) => ({ role: "user", content });
const OBJECT = { type: "object", properties: { path: { type: "string" } } };

const REQUESTS = {
  anthropic: ["/v1/messages", { model: "claude-sonnet-4-6", max_tokens: 2000, messages: [user("Go")] }],
  "openai-responses": ["/v1/responses", { model: "gpt-5.5", input: "Go" }],
  "openai-chat": ["/v1/chat/completions", { model: "llama", messages: [user("Go")] }],
  google: ["/v1beta/models/gemini-3.5-flash:generateContent", { contents: [{ parts: [{ text: "Go" }] }] }],
};

const toolUse = { role: "assistant", content: [{ type: "tool_use", id: "t1", name: "read", input: {} }] };
const toolResult = { type: "tool_result", tool_use_id: "t1", content: "ok" };
const breakpoint = { type: "text", text: "x", cache_control: { type: "ephemeral" } };
const thinking = (budget_tokens) => ({ thinking: { type: "enabled", budget_tokens } });
const chatCall = { role: "assistant", tool_calls: [{ id: "c1", function: { name: "read", arguments: "{}" } }] };
const chatResult = { role: "tool", tool_call_id: "c1", content: "ok" };
const geminiCall = { role: "model", parts: [{ functionCall: { name: "read" } }] };
const geminiResult = { parts: [{ functionResponse: { name: "read", response: {} } }] };
const declared = (declaration) => ({ tools: [{ functionDeclarations: [{ name: "read", ...declaration }] }] });

test.each([
  ["anthropic", "max_tokens: Field required", { max_tokens: undefined }],
  ["anthropic", "messages.0.role", { messages: [{ role: "robot", content: "Go" }] }],
  ["anthropic", "without `tool_result` blocks", { messages: [user("Go"), toolUse, user("And?")] }],
  ["anthropic", "immediately after: t1", { messages: [user("Go"), toolUse, user([breakpoint, toolResult])] }],
  ["anthropic", "unexpected `tool_use_id`", { messages: [user([toolResult])] }],
  ["anthropic", "must be non-empty", { messages: [user("")] }],
  ["anthropic", "non-whitespace", { messages: [user(" \n")] }],
  ["anthropic", "Found 5", { messages: [user(Array(5).fill(breakpoint))] }],
  [
    "anthropic",
    "signature: Field required",
    { messages: [user("Go"), { role: "assistant", content: [{ type: "thinking", thinking: "Hm" }] }, user("And?")] },
  ],
  ["anthropic", "must be greater than `thinking.budget_tokens`", thinking(2000)],
  ["anthropic", "equal to 1024", thinking(1000)],
  ["anthropic", "forces tool use", { ...thinking(1024), tool_choice: { type: "any" } }],
  ["anthropic", "thinking.type.adaptive", { ...thinking(1024), model: "claude-opus-5-5" }],
  ["anthropic", "not supported for this model", { tool_choice: { type: "any" }, model: "claude-opus-5-5" }],
  ["anthropic", "should be 'object'", { tools: [{ name: "read", input_schema: { type: "string" } }] }],
  ["anthropic", "at the top level", { tools: [{ name: "read", input_schema: { ...OBJECT, anyOf: [] } }] }],
  ["anthropic", "maximum allowed number of output", { model: "claude-haiku-4-5", max_tokens: 64_001 }],
  ["anthropic", "`temperature` is deprecated", { model: "claude-opus-4-7", temperature: 0 }],
  ["anthropic", "may only be set to 1", { ...thinking(1024), temperature: 0 }],
  ["anthropic", "thinking.type.disabled", { model: "claude-opus-5-5", thinking: { type: "disabled" } }],
  ["anthropic", "adaptive thinking is not", { model: "claude-haiku-4-5", thinking: { type: "adaptive" } }],
  ["anthropic", "block_binding: Extra inputs", { thinking: { block_binding: { prefix_mismatch_behavior: "error" } } }],
  ["anthropic", "prefill", { messages: [user("Go"), { role: "assistant", content: "{" }] }],
  ["openai-responses", "'none' is not supported", { model: "gpt-6-astra", reasoning: { effort: "none" } }],
  ["openai-responses", "'temperature' is not supported", { temperature: 0, reasoning: { effort: "low" } }],
  ["openai-responses", "required following item", { input: [{ type: "reasoning", encrypted_content: newSeal() }] }],
  [
    "openai-chat",
    "'reasoning_content' is unsupported",
    { model: "gpt-oss", messages: [{ role: "assistant", reasoning_content: "Hm" }] },
  ],
  ["openai-chat", "reasoning details", { model: "google/gemini-3.8-flash", messages: [chatCall, chatResult] }],
  ["openai-chat", "after role 'tool'", { model: "devstral", messages: [chatCall, chatResult, user("And?")] }],
  [
    "openai-chat",
    "failed to parse grammar",
    { tools: [{ function: { name: "read", parameters: { ...OBJECT, properties: { path: { maxLength: 2000 } } } } }] },
  ],
  ["google", "non-empty for OBJECT", declared({ parameters: { type: "object" } })],
  ["openai-responses", "max_output_tokens", { max_output_tokens: 15 }],
  ["openai-responses", "No tool output found", { input: [{ type: "function_call", call_id: "c1", name: "read" }] }],
  ["openai-responses", "No tool call found", { input: [{ type: "function_call_output", call_id: "c1", output: "" }] }],
  [
    "openai-responses",
    "'additionalProperties' is required",
    { tools: [{ type: "function", name: "read", strict: true, parameters: OBJECT }] },
  ],
  [
    "openai-responses",
    "Missing 'path'",
    {
      tools: [{ type: "function", name: "read", strict: true, parameters: { ...OBJECT, additionalProperties: false } }],
    },
  ],
  ["openai-chat", "did not have response messages: c1", { messages: [chatCall, user("And?")] }],
  ["openai-chat", "must be a response to", { messages: [{ role: "tool", tool_call_id: "c1", content: "ok" }] }],
  [
    "openai-chat",
    "missing items",
    { tools: [{ function: { name: "read", parameters: { ...OBJECT, properties: { paths: { type: "array" } } } } }] },
  ],
  ["google", "must not be empty", { contents: [{ parts: [] }] }],
  ["google", "number of function response parts", { contents: [geminiCall, { parts: [{ text: "And?" }] }] }],
  ["google", "missing a thought_signature", { contents: [geminiCall, geminiResult] }],
  [
    "google",
    'Unknown name "additionalProperties"',
    declared({ parameters: { ...OBJECT, additionalProperties: false } }),
  ],
  ["google", "of type OBJECT", declared({ parametersJsonSchema: { anyOf: [OBJECT] } })],
])("%s refuses with: %s", async (protocol, message, change) => {
  const { server } = await start(protocol);
  const [path, valid] = REQUESTS[protocol];
  expect(await post(server, path, { ...valid, ...change })).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining(message) } },
  });
  expect(server.bill()).toBe(0);
  expect((await post(server, path, valid)).status).toBe(200);
});

test.each([
  ["gemini-2.5-flash", { thinkingLevel: "low" }, "Thinking level is not supported"],
  ["gemini-3.8-flash", { thinkingLevel: "minimal" }, "MINIMAL is not supported"],
  ["gemini-2.5-pro", { thinkingBudget: 0 }, "Budget 0 is invalid"],
])("%s refuses %j", async (model, thinkingConfig, message) => {
  const { server } = await start("google");
  const request = { ...REQUESTS.google[1], generationConfig: { thinkingConfig } };
  const { body } = await post(server, `/v1beta/models/${model}:generateContent`, request);
  expect(body.error.message).toContain(message);
});

test("a body that is not JSON is a 400", async () => {
  const { server } = await start("anthropic");
  expect(await post(server, "/v1/messages", "{")).toMatchObject({
    status: 400,
    body: { error: { type: "invalid_request_error", message: expect.stringContaining("not valid JSON") } },
  });
});

describe("reasoning that is sent back", () => {
  /** Three turns of thinking and reading, and a way to send them back with one piece of their JSON replaced. */
  async function converse(protocol, name) {
    const script = ({ turn }) => ({ reasoning: `Thought ${turn}`, ...tool("read", { path: `file${turn}` }) });
    const { server, model } = await start(protocol, { name, script });
    const settings = { model, tools: TOOLS, providerOptions: { openai: { store: false } } };
    const { responseMessages } = await generateText({ ...settings, prompt: "Go", stopWhen: isStepCount(3) });
    const history = JSON.stringify([user("Go"), ...responseMessages]);
    const resend = (from, to, more) =>
      generateText({ ...settings, messages: JSON.parse(history.replace(from, to)), ...more });
    return { server, resend };
  }

  test.each([
    ["anthropic", "Thought 1", "Another thought", /Invalid `signature`/],
    ["anthropic", '"signature":"', '"signature":"x', /Invalid `signature`/],
    ["openai-responses", 'EncryptedContent":"', 'EncryptedContent":"x', /could not be verified/],
    ["google", '"thoughtSignature":"', '"thoughtSignature":"x', /Corrupted thought signature/],
  ])("%s refuses it when %s is altered", async (protocol, from, to, message) => {
    const { resend } = await converse(protocol);
    await expect(resend(from, to)).rejects.toThrow(message);
    expect((await resend("contents of file0", "[masked]")).finishReason).toBe("tool-calls");
  });

  test("OpenAI finds no item of a response that was not stored", async () => {
    const { resend } = await converse("openai-responses");
    await expect(resend("", "", { providerOptions: {} })).rejects.toMatchObject({ statusCode: 404 });
  });

  test("newer Claude models bind it to all that came before", async () => {
    const { server, resend } = await converse("anthropic", "claude-sonnet-5-5");
    const thought = (turn) => new RegExp(`{"type":"reasoning","text":"Thought ${turn}".*?}}},`);
    await expect(resend("contents of file0", "[masked]")).rejects.toThrow(/bound to a different conversation/);
    await expect(resend(thought(1), "")).rejects.toThrow(/bound to a different conversation/);
    await resend(thought(0), "");
    expect(server.calls.at(-1).text).not.toContain("Thought 0");

    const providerOptions = { anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: "drop_block" } } } };
    const { providerMetadata } = await resend("contents of file0", "[masked]", { providerOptions });
    expect(providerMetadata.anthropic.inputTransformations.map(({ path }) => path)).toEqual([
      "messages.3.content.0",
      "messages.5.content.0",
    ]);
  });
});
