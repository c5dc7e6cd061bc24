import { z } from "zod";
import type { Usage } from "../../cost/usage.ts";

/** What a CLI reports, in terms that all three share. */
export type CliEvent =
  | { type: "session"; id: string }
  | { type: "responding" }
  | { type: "text"; text: string }
  /** `input` and `output` serve only to notice a call that is repeated. */
  | { type: "tool"; id: string; tool: string; target: string; input: unknown }
  | { type: "tool_done"; id: string; output: unknown }
  /** One model call. `tools` is given where the tools are reported only after their call. */
  | { type: "usage"; key: string; model: string | undefined; usage: Usage; tools?: string[] }
  /** The whole process's usage by model, which includes calls that the CLI made for its own purposes. */
  | { type: "totals"; models: Record<string, Usage> }
  | { type: "answer"; submitted: unknown }
  | { type: "failed"; message: string; status?: number };

export type UsageEvent = Extract<CliEvent, { type: "usage" }>;

export type LineReader = (line: string) => CliEvent[];

export const tokens = z.int().nonnegative().catch(0);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads lines of JSON. One that does not fit the schema, as from a newer CLI, is skipped. */
export function lineReader<Line>(schema: z.ZodType<Line>, translate: (line: Line) => CliEvent[]): LineReader {
  return (line) => {
    const parsed = schema.safeParse(parseJson(line));
    return parsed.success ? translate(parsed.data) : [];
  };
}

const TARGET_FIELDS = ["command", "pattern", "query", "file_path", "dir_path", "path"];

/** The command, pattern or path among a tool's arguments. */
export function targetOf(input: Record<string, unknown>): string {
  return TARGET_FIELDS.map((field) => input[field]).find((value) => typeof value === "string") ?? "";
}

/** The JSON object in a model's last message, which may stand in a code fence or after some prose. */
export function answerIn(text: string): CliEvent {
  const end = text.lastIndexOf("}") + 1;
  const starts = [text.indexOf("{"), text.lastIndexOf("\n{") + 1];
  const found = starts.map((start) => parseJson(text.slice(start, end))).find((value) => value !== undefined);
  return { type: "answer", submitted: found };
}
