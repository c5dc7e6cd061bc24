import { z } from "zod";
import { answerIn, type CliEvent, type LineReader, lineReader, targetOf, tokens } from "../events.ts";
import type { ToolTable } from "../tools.ts";

export const CLAUDE_TOOLS: ToolTable = new Map([
  ["Glob", "list"],
  ["Read", "read"],
  ["Grep", "search"],
  ["Edit", "edit"],
  ["Write", "write"],
  ["Bash", "bash"],
  ["WebSearch", "web_search"],
]);

const count = z.int().nonnegative().nullish().catch(undefined);
const usageSchema = z.object({
  input_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  output_tokens: count,
  output_tokens_details: z.object({ thinking_tokens: count }).nullish().catch(undefined),
});

const totalSchema = z
  .object({
    inputTokens: tokens,
    cacheReadInputTokens: tokens,
    cacheCreationInputTokens: tokens,
    outputTokens: tokens,
    thinkingTokens: tokens,
  })
  .transform((total) => ({
    input: total.inputTokens,
    cacheRead: total.cacheReadInputTokens,
    cacheWrite: total.cacheCreationInputTokens,
    output: total.outputTokens,
    reasoning: total.thinkingTokens,
  }));

const blockSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal("tool_result"), tool_use_id: z.string(), content: z.unknown().optional() }),
]);

const streamSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message_start"), message: z.object({ model: z.string(), usage: usageSchema }) }),
  z.object({ type: z.literal("message_delta"), usage: usageSchema }),
]);

const resultSchema = z.object({
  type: z.literal("result"),
  subtype: z.string().catch(""),
  is_error: z.boolean(),
  result: z.string().catch(""),
  errors: z.array(z.string()).catch([]),
  api_error_status: count,
  structured_output: z.unknown().optional(),
  // `usage` misses the last call of a failed run, and `modelUsage` includes earlier processes.
  model_usage_since_last_result: z.record(z.string(), totalSchema).catch({}),
});

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("stream_event"), uuid: z.string(), event: streamSchema }),
  z.object({
    type: z.enum(["assistant", "user"]),
    error: z.unknown().optional(),
    message: z.object({ content: z.array(blockSchema.optional().catch(undefined)) }),
  }),
  resultSchema,
]);

/** Reads `claude -p --output-format stream-json --include-partial-messages`. */
export function readClaudeOutput(): LineReader {
  let call: { key: string; model: string; usage: z.infer<typeof usageSchema> } | undefined;
  let submitted: unknown;

  function stream(key: string, event: z.infer<typeof streamSchema>): CliEvent[] {
    if (event.type === "message_start") {
      call = { key, ...event.message };
      return [{ type: "responding" }];
    }
    if (!call) return [];
    const [last, first] = [event.usage, call.usage];
    const usage = {
      input: last.input_tokens ?? first.input_tokens ?? 0,
      cacheRead: last.cache_read_input_tokens ?? first.cache_read_input_tokens ?? 0,
      cacheWrite: last.cache_creation_input_tokens ?? first.cache_creation_input_tokens ?? 0,
      output: last.output_tokens ?? 0,
      reasoning: last.output_tokens_details?.thinking_tokens ?? 0,
    };
    const ended = call;
    call = undefined;
    return [{ type: "usage", key: ended.key, model: ended.model, usage }];
  }

  function block(content: z.infer<typeof blockSchema> | undefined, fromModel: boolean): CliEvent[] {
    if (content?.type === "tool_result")
      return [{ type: "tool_done", id: content.tool_use_id, output: content.content }];
    if (!content || !fromModel) return [];
    if (content.type === "text") return [content];
    const { id, name, input } = content;
    if (name !== "StructuredOutput") {
      return [{ type: "tool", id, tool: CLAUDE_TOOLS.get(name) ?? name, target: targetOf(input), input }];
    }
    submitted = input;
    return [];
  }

  function ending(line: z.infer<typeof resultSchema>): CliEvent {
    // What claude's validator refused is still ours to judge, and to have repaired.
    if (line.subtype === "error_max_structured_output_retries") return { type: "answer", submitted };
    if (line.is_error) {
      const message = [line.result, ...line.errors].join(" ").trim() || line.subtype;
      if (message.includes("output token maximum")) return { type: "answer", submitted: undefined };
      return { type: "failed", message, status: line.api_error_status ?? undefined };
    }
    return line.structured_output ? { type: "answer", submitted: line.structured_output } : answerIn(line.result);
  }

  return lineReader(lineSchema, (line): CliEvent[] => {
    if (line.type === "system") return [{ type: "session", id: line.session_id }];
    if (line.type === "stream_event") return stream(line.uuid, line.event);
    if (line.type === "result") return [{ type: "totals", models: line.model_usage_since_last_result }, ending(line)];
    return line.message.content.flatMap((content) => block(content, line.type === "assistant" && !line.error));
  });
}
