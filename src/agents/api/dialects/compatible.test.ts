import { expect, it } from "vitest";
import { agentSession } from "../../../../test/support/agent-host.ts";
import { submit, tool } from "../../../scripted/by-step.ts";
import { createApiAgent } from "../api-agent.ts";
import { reasoningFields } from "./compatible-reasoning.ts";

const thinking = { reasoning: "Look first.", ...tool("bash", { command: "seq 100" }) };
const assistantsOf = (call) => call.body.messages.filter(({ role }) => role === "assistant");

it.each([
  ["qwen3", ["reasoning_content"]],
  ["openai/gpt-oss-120b", ["reasoning"]],
  ["google/gemini-3.8-flash", ["reasoning", "reasoning_details"]],
])("sends %s's reasoning back in the fields that it came in, also after an outage", async (name, fields) => {
  const script = [thinking, { fault: { status: 500 } }, submit()];
  const { run, server } = await agentSession({ model: `local/${name}`, script });
  await expect(run()).rejects.toThrow("500");
  await run();
  const [message] = assistantsOf(server.calls[2]);
  expect(Object.keys(message).filter((key) => key.startsWith("reasoning"))).toEqual(fields);
  expect(message[fields[0]]).toBe("Look first.");
});

it("joins the pieces of each signed thought", () => {
  const extractor = reasoningFields.createStreamExtractor();
  const type = "reasoning.text";
  for (const piece of [{ text: "Let" }, { text: " me" }, { signature: "one" }, { text: "Next", signature: "two" }]) {
    extractor.processChunk({ choices: [{ delta: { reasoning_details: [{ type, ...piece }] } }] });
  }
  expect(extractor.buildMetadata().openaiCompatible.reasoning_details).toEqual([
    { type, text: "Let me", signature: "one" },
    { type, text: "Next", signature: "two" },
  ]);
});

it("drops Claude's reasoning when what came before it is masked", async () => {
  const { run, server } = await agentSession({
    model: "local/anthropic/claude-sonnet-5.5",
    script: [thinking, thinking, submit()],
    config: { compaction: { keep_calls: 1 } },
    agent: () => createApiAgent({ now: Date.now, shouldMask: () => true }),
  });
  await run();
  expect(server.calls.map(({ text }) => text.includes("Look first."))).toEqual([false, true, false]);
});

it("puts Claude's breakpoints on the text of the system prompt and of the task", async () => {
  const { run, server } = await agentSession({ model: "local/anthropic/claude-sonnet-5.5", script: [submit()] });
  await run();
  const marked = (text) => [{ type: "text", text, cache_control: { type: "ephemeral" } }];
  expect(server.calls[0].body.messages).toEqual([
    { role: "system", content: marked("You build.") },
    { role: "user", content: marked("Fix it.") },
  ]);
});

it("lets Mistral's models go on after an empty reply, and revise their work", async () => {
  const { run, server } = await agentSession({ model: "local/devstral", script: [thinking, {}, submit()] });
  await run();
  await run({ job: "J2", prompt: { followUp: "The gate is red." } });
  expect(server.calls.at(-1).text).toMatch(/Accepted\..*The gate is red\./s);
});
