import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readClaudeOutput } from "./claude/output.ts";
import { readCodexOutput } from "./codex/output.ts";
import { readRollout } from "./codex/rollout.ts";
import { answerIn } from "./events.ts";
import { readChatLog } from "./gemini/chat-log.ts";
import { readGeminiOutput } from "./gemini/output.ts";

const usage = { input: 10, cacheRead: 60, cacheWrite: 0, output: 25, reasoning: 5 };
const answer = { type: "answer", submitted: { ok: true } };
const bash = { type: "tool", id: "t", tool: "bash", target: "ls" };
const command = { id: "t", type: "command_execution", command: "/bin/bash -c 'ls'" };
const streamed = (event) => ({ type: "stream_event", uuid: "u", event });

/** For each reader, the lines of a short run, and the events that they mean. */
const RUNS = {
  "codex's output": {
    reader: readCodexOutput,
    lines: [
      { type: "thread.started", thread_id: "s" },
      { type: "item.completed", item: { type: "agent_message", text: "Looking." } },
      { type: "item.started", item: command },
      { type: "item.completed", item: { ...command, aggregated_output: "a" } },
      { type: "item.completed", item: { type: "agent_message", text: '{"ok":true}' } },
      { type: "turn.completed", usage: { input_tokens: 9_999 } },
    ],
    events: [{ type: "session", id: "s" }, { text: "Looking." }, bash, { type: "tool_done", output: "a" }, answer],
  },
  "codex's rollout": {
    reader: readRollout,
    lines: [
      { type: "response_item", payload: { type: "custom_tool_call", name: "apply_patch" } },
      ...Array(2).fill({
        type: "token_usage_record",
        payload: {
          thread_id: "s",
          usage: { input_tokens: 70, cached_input_tokens: 60, output_tokens: 25, reasoning_output_tokens: 5 },
        },
      }),
    ],
    events: [
      { key: "s/0", usage, tools: ["edit"] },
      { key: "s/1", usage, tools: [] },
    ],
  },
  "claude's output": {
    reader: readClaudeOutput,
    lines: [
      { type: "system", subtype: "init", session_id: "s" },
      streamed({
        type: "message_start",
        message: { model: "m", usage: { input_tokens: 10, cache_read_input_tokens: 60, output_tokens: 1 } },
      }),
      {
        type: "assistant",
        message: {
          content: [{ type: "novel" }, { type: "tool_use", id: "t", name: "Bash", input: { command: "ls" } }],
        },
      },
      ...Array(2).fill(
        streamed({
          type: "message_delta",
          usage: { output_tokens: 25, output_tokens_details: { thinking_tokens: 5 } },
        }),
      ),
      { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "t", content: "a" }] } },
      { type: "result", subtype: "success", is_error: false, structured_output: { ok: true } },
    ],
    events: [
      ...[{ type: "session", id: "s" }, { type: "responding" }, bash, { type: "usage", usage }],
      ...[{ type: "tool_done", id: "t" }, { type: "totals" }, answer],
    ],
  },
  "gemini's output": {
    reader: readGeminiOutput,
    lines: [
      { type: "init", session_id: "s" },
      { type: "message", role: "user", content: '{"ok":false}' },
      { type: "message", role: "assistant", content: "Looking." },
      { type: "tool_use", tool_id: "t", tool_name: "run_shell_command", parameters: { command: "ls" } },
      { type: "tool_result", tool_id: "t" },
      ...['```json\n{"ok"', ":true}\n```"].map((content) => ({ type: "message", role: "assistant", content })),
      {
        type: "result",
        status: "success",
        stats: { models: { m: { total_tokens: 95, input_tokens: 70, cached: 60, output_tokens: 20 } } },
      },
    ],
    events: [{ id: "s" }, { text: "Looking." }, bash, { type: "tool_done" }, { models: { m: usage } }, answer],
  },
  "gemini's log": {
    reader: readChatLog,
    lines: [
      { type: "gemini", id: "a", tokens: null },
      { type: "gemini", id: "a", tokens: { input: 70, cached: 60, output: 20, thoughts: 5 } },
    ],
    events: [{ key: "a", usage }],
  },
};

describe.each(Object.entries(RUNS))("%s", (_, { reader, lines, events }) => {
  const texts = lines.map((line) => JSON.stringify(line));

  it("means the same whatever unknown events, new fields and stray text it holds", async () => {
    const unknown = fc
      .dictionary(fc.string(), fc.jsonValue())
      .map((rest) => JSON.stringify({ ...rest, type: "novel" }));
    const torn = fc.tuple(fc.constantFrom(...texts), fc.nat()).map(([text, at]) => text.slice(0, at % text.length));
    const noise = fc.array(fc.oneof(unknown, torn, fc.string()), { maxLength: 3 });
    const property = fc.property(fc.tuple(...lines.map(() => noise)), fc.jsonValue(), (noises, novel) => {
      const mixed = lines.flatMap((line, index) => [...noises[index], JSON.stringify({ ...line, novel })]);
      expect(mixed.flatMap(reader())).toMatchObject(events);
    });
    await fc.assert(property, { seed: 1 });
  });

  it("gives no error and no impossible count, whichever value is damaged and in whatever order", async () => {
    const damaged = fc.tuple(fc.constantFrom(...lines), fc.nat(40), fc.jsonValue()).map(([line, target, junk]) => {
      let index = 0;
      return JSON.stringify(line, (_, value) => (index++ === target ? junk : value));
    });
    const property = fc.property(fc.array(damaged, { maxLength: 20 }), (stream) => {
      const usages = stream.flatMap(reader()).flatMap((event) => event.usage ?? Object.values(event.models ?? {}));
      expect(usages.flatMap(Object.values).filter((count) => !Number.isInteger(count) || count < 0)).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

it("takes claude's error for a failure, though it calls it a success", () => {
  const line = { type: "result", subtype: "success", is_error: true, result: "No.", api_error_status: 401 };
  expect(readClaudeOutput()(JSON.stringify(line)).at(-1)).toEqual({ type: "failed", message: "No.", status: 401 });
});

it.each([
  ['{"a":"}"}', { a: "}" }],
  ['Here it is:\r\n```json\r\n{\r\n  "a": {\r\n    "b": 1\r\n  }\r\n}\r\n```\r\nDone.', { a: { b: 1 } }],
  ['I changed f() { return 1; }\n\n{"a":1}', { a: 1 }],
  ["All tests passed.", undefined],
])("finds the result in %j", (text, submitted) => {
  expect(answerIn(text)).toEqual({ type: "answer", submitted });
});
