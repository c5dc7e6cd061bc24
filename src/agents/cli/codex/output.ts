import { z } from "zod";
import { answerIn, type CliEvent, type LineReader, lineReader, parseJson } from "../events.ts";

const id = z.string();

const itemSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text: z.string() }),
  z.object({ type: z.literal("reasoning") }),
  z.object({ type: z.literal("command_execution"), id, command: z.string(), aggregated_output: z.string().catch("") }),
  z.object({ type: z.literal("file_change"), id, changes: z.array(z.object({ path: z.string(), kind: z.unknown() })) }),
  z.object({ type: z.literal("web_search"), id, query: z.string().catch("") }),
]);

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item: itemSchema }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

type ToolItem = Extract<z.infer<typeof itemSchema>, { id: string }>;

/** Reads `codex exec --json`. Its usage is left to the rollout, since here it is cumulative and a failure has none. */
export function readCodexOutput(): LineReader {
  const started = new Set<string>();
  let message = "";

  return lineReader(lineSchema, (line): CliEvent[] => {
    if (line.type === "thread.started") return [{ type: "session", id: line.thread_id }];
    if (line.type === "turn.completed") return [answerIn(message)];
    if (line.type === "turn.failed") return [{ type: "failed", message: line.error.message }];
    const { item } = line;
    if (item.type === "reasoning") return [];
    if (item.type === "agent_message") {
      message = item.text;
      return message && parseJson(message) === undefined ? [{ type: "text", text: message }] : [];
    }
    const events: CliEvent[] = started.has(item.id) ? [] : [{ type: "tool", id: item.id, ...describe(item) }];
    started.add(item.id);
    const output = item.type === "command_execution" ? item.aggregated_output : "";
    return line.type === "item.started" ? events : [...events, { type: "tool_done", id: item.id, output }];
  });
}

function describe(item: ToolItem) {
  switch (item.type) {
    case "command_execution":
      return { tool: "bash", target: item.command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, "$2"), input: item.command };
    // codex does not show a patch, nor a query until it has run, so no two of those count as the same.
    case "web_search":
      return { tool: "web_search", target: item.query, input: item.id };
    case "file_change": {
      const kind = item.changes[0]?.kind;
      const tool = kind === "add" ? "write" : kind === "delete" ? "delete" : "edit";
      return { tool, target: item.changes.map(({ path }) => path).join(", "), input: item.id };
    }
  }
}
