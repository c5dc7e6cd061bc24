import { z } from "zod";
import { answerIn, type CliEvent, type LineReader, lineReader, targetOf, tokens } from "../events.ts";
import type { ToolTable } from "../tools.ts";
import { usageOf } from "./chat-log.ts";

export const GEMINI_TOOLS: ToolTable = new Map([
  ["list_directory", "list"],
  ["glob", "list"],
  ["read_file", "read"],
  ["grep_search", "search"],
  ["replace", "edit"],
  ["write_file", "write"],
  ["run_shell_command", "bash"],
  ["google_web_search", "web_search"],
]);

const totalSchema = z
  .object({ total_tokens: tokens, input_tokens: tokens, output_tokens: tokens, cached: tokens })
  .transform(({ total_tokens, input_tokens: input, output_tokens: output, cached }) =>
    usageOf({ input, output, cached, thoughts: Math.max(0, total_tokens - input - output) }),
  );

const errorSchema = z.object({ message: z.string() }).optional().catch(undefined);

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({
    type: z.literal("tool_use"),
    tool_id: z.string(),
    tool_name: z.string(),
    parameters: z.record(z.string(), z.unknown()).catch({}),
  }),
  z.object({ type: z.literal("tool_result"), tool_id: z.string(), output: z.unknown().optional(), error: errorSchema }),
  z.object({ type: z.literal("error"), severity: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error: errorSchema,
    stats: z.object({ models: z.record(z.string(), totalSchema) }).catch({ models: {} }),
  }),
]);

/** Replies that ended, and were paid for, with nothing in them to use. gemini reports them as errors. */
const UNUSABLE =
  /returned an empty response|no final response|exceeded the token limit|(malformed|unexpected) \w+ call/;

/** Reads `gemini --output-format stream-json`. */
export function readGeminiOutput(): LineReader {
  let message = "";
  let problem = "";

  function ending({ status, error }: Extract<z.infer<typeof lineSchema>, { type: "result" }>): CliEvent {
    if (status === "success" || (!error && UNUSABLE.test(problem))) return answerIn(message);
    // What follows the brackets is advice for a person, such as that gemini has switched models, which it has not.
    return { type: "failed", message: error?.message.replace(/^\[(API Error: .*)\].*$/s, "$1") ?? problem };
  }

  return lineReader(lineSchema, (line): CliEvent[] => {
    switch (line.type) {
      case "init":
        return [{ type: "session", id: line.session_id }];
      case "message":
        message += line.content;
        return [];
      case "tool_use": {
        const { tool_id: id, tool_name: name, parameters: input } = line;
        const said: CliEvent[] = message.trim() ? [{ type: "text", text: message }] : [];
        message = "";
        return [...said, { type: "tool", id, tool: GEMINI_TOOLS.get(name) ?? name, target: targetOf(input), input }];
      }
      case "tool_result":
        message = "";
        return [{ type: "tool_done", id: line.tool_id, output: [line.output, line.error] }];
      case "error":
        problem = line.message;
        return [];
      case "result":
        return [{ type: "totals", models: line.stats.models }, ending(line)];
    }
  });
}
