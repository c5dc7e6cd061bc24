import { generateText, stepCountIs, streamText } from "ai";
import { describe, expect, test } from "vitest";
import { byStep, submit, tool } from "./by-step.ts";
import { PROTOCOLS, start, TOOLS } from "./test-clients.ts";

describe.each(PROTOCOLS)("%s", (protocol) => {
  test.each([
    ["streamed", streamText],
    ["in one piece", generateText],
  ])("carries a step through its tools, %s", async (_, run) => {
    const first = { reasoning: "The file first.", text: "Reading 日本語 😀.", ...tool("read", { path: "a.js" }) };
    const { server, model } = await start(protocol, { script: byStep({ developer_build: [first, submit()] }) });

    const result = await run({
      model,
      system: "Be brief.",
      prompt: "Fix a.js",
      tools: TOOLS,
      stopWhen: stepCountIs(2),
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
});
