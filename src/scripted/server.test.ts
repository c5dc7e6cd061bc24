import { once } from "node:events";
import { get } from "node:http";
import { generateText, isStepCount, streamText } from "ai";
import { describe, expect, test } from "vitest";
import { byStep, submit, tool } from "./by-step.ts";
import { PROTOCOLS, post, start, TOOLS, words } from "./test-clients.ts";

describe.each(PROTOCOLS)("%s", (protocol) => {
  test.each([
    ["streamed", streamText],
    ["in one piece", generateText],
  ])("carries a step through its tools, %s", async (_, run) => {
    const first = { reasoning: "The file first.", text: "Reading 日本語 😀.", ...tool("read", { path: "a.js" }) };
    const { server, model } = await start(protocol, { script: byStep({ developer_build: [first, submit()] }) });

    const result = await run({
      model,
      instructions: "Be brief.",
      prompt: "Fix a.js",
      tools: TOOLS,
      stopWhen: isStepCount(2),
      headers: { "x-tightship-step": "developer_build", "x-tightship-work": "R1" },
      providerOptions: { google: { thinkingConfig: { includeThoughts: true } } },
    });

    const steps = await result.steps;
    expect(steps.map((step) => step.toolCalls.map(({ toolName, input }) => [toolName, input]))).toEqual([
      [["read", { path: "a.js" }]],
      [["submit", { summary: "Done.", outcome: "advance" }]],
    ]);
    expect(steps[0]).toMatchObject({ text: first.text, reasoningText: first.reasoning, finishReason: "tool-calls" });
    expect(server.calls).toMatchObject([
      { protocol, step: "developer_build", work: "R1", turn: 0, lastResults: [], tools: ["read", "submit"] },
      { turn: 1, lastResults: ["contents of a.js"] },
    ]);
    expect(server.calls[1].text).toMatch(/Be brief.*Fix a\.js.*Reading 日本語.*contents of a\.js/s);
    expect(steps.map(({ usage }) => [usage.inputTokens, usage.outputTokens])).toEqual(
      server.calls.map(({ usage }) => [usage.input + usage.cacheRead + usage.cacheWrite, usage.output]),
    );
  });

  test("streams text in several chunks", async () => {
    const { model } = await start(protocol, { script: () => ({ text: "one two three four five" }) });
    const chunks = [];
    for await (const chunk of streamText({ model, prompt: "Count" }).textStream) chunks.push(chunk);
    expect(chunks.length).toBeGreaterThan(2);
    expect(chunks.join("")).toBe("one two three four five");
  });

  test("a new user text opens a step, even right after a tool result", async () => {
    const { server, model } = await start(protocol, { script: () => submit() });
    const tools = { submit: { ...TOOLS.submit, execute: () => "Accepted." } };
    const messages = [{ role: "user", content: "Build" }];
    messages.push(...(await generateText({ model, tools, messages })).responseMessages);
    for (const content of ["<system-reminder>\nMind the todo list.\n</system-reminder>", "Revise"]) {
      await generateText({ model, tools, messages: [...messages, { role: "user", content }] });
    }
    expect(server.calls.map(({ turn }) => turn)).toEqual([0, 1, 0]);
  });

  test("gives every response and tool call its own id", async () => {
    const tools = ["a", "b"].map((path) => ({ name: "read", input: { path } }));
    const { server, model } = await start(protocol, { script: () => ({ tools }) });
    const { steps } = await generateText({ model, prompt: "Read", tools: TOOLS, stopWhen: isStepCount(2) });
    const ids = steps.flatMap(({ response, toolCalls }) => [response.id, ...toolCalls.map((call) => call.toolCallId)]);
    expect(new Set(ids).size).toBe(6);
    expect(server.calls[1].lastResults).toEqual(["contents of a", "contents of b"]);
  });
});

describe("byStep", () => {
  const script = byStep({
    qa_validation: [tool("list"), submit({ outcome: "revise" })],
    arbiter: ({ turn }) => ({ text: `${turn}` }),
  });

  test("picks by turn, and repeats the last answer", () => {
    const names = [0, 1, 0, 7].map((turn) => script({ step: "qa_validation", turn }).tools[0].name);
    expect(names).toEqual(["list", "submit", "list", "submit"]);
    expect(script({ step: "arbiter", turn: 3 })).toEqual({ text: "3" });
  });

  test.each([
    [{ "x-tightship-step": "planner_draft" }, /no answer for the step planner_draft, only for: qa_validation, arbiter/],
    [{}, /no x-tightship-step header/],
  ])("a call with the headers %j is a 400 that says what is missing", async (headers, message) => {
    const { server, model } = await start("anthropic", { script });
    await expect(generateText({ model, prompt: "Plan", headers })).rejects.toMatchObject({
      statusCode: 400,
      message: expect.stringMatching(message),
    });
    expect(server.calls[0].refusal).toMatch(message);
  });
});

describe("for the agent CLIs", () => {
  test("calls a custom tool that an additional_tools item declares", async () => {
    const { server } = await start("openai-responses", { script: () => tool("exec", "await tools.ls()") });
    const tools = [{ type: "namespace", name: "functions", tools: [{ type: "custom", name: "exec" }] }];
    const input = [
      { type: "additional_tools", tools },
      { role: "user", content: "List" },
    ];
    const { output } = (await post(server, "/v1/responses", { model: "gpt-5.5", input })).body;
    expect(output).toMatchObject([
      { type: "custom_tool_call", namespace: "functions", name: "exec", input: "await tools.ls()" },
    ]);

    input.push(...output, { type: "custom_tool_call_output", call_id: output[0].call_id, output: "a.js" });
    await post(server, "/v1/responses", { model: "gpt-5.5", input });
    expect(server.calls[1]).toMatchObject({ tools: ["exec"], turn: 1, lastResults: ["a.js"] });
  });

  test("counts tokens for free", async () => {
    const { server } = await start("anthropic");
    const messages = [{ role: "user", content: words(40) }];
    const contents = [{ parts: [{ text: words(40) }] }];
    const anthropic = await post(server, "/v1/messages/count_tokens?beta=true", { model: "claude-opus-5", messages });
    const google = await post(server, "/v1beta/models/gemini-2.5-pro:countTokens", { contents });
    expect([anthropic.body, google.body, server.calls]).toEqual([{ input_tokens: 40 }, { totalTokens: 40 }, []]);
  });

  test("answers a WebSocket with 426, and an unknown path with 404", async () => {
    const { server } = await start("openai-responses");
    const upgrade = get(`${server.url}/v1/responses`, { headers: { connection: "upgrade", upgrade: "websocket" } });
    const [response] = await once(upgrade, "response");
    expect(response.resume().statusCode).toBe(426);
    expect((await post(server, "/v1/v1/messages", {})).status).toBe(404);
  });
});

test("each call keeps its own body, though histories are stored once", async () => {
  const { server } = await start("openai-chat");
  const bodies = [["a"], ["a", "b"], ["a", "c", "b"]].map((texts) => ({
    model: "llama",
    tools: [],
    stream_options: null,
    messages: texts.map((content) => ({ role: "user", content })),
  }));
  for (const body of bodies) await post(server, "/v1/chat/completions", body);
  expect(server.calls.map(({ body }) => body)).toEqual(bodies);
  expect(server.calls.map(({ text }) => text)).toEqual(["a", "a\nb", "a\nc\nb"]);
});
