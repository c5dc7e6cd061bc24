import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Env } from "../../../config/env.ts";
import { type CliEvent, type LineReader, lineReader, tokens } from "../events.ts";
import { codexHome } from "./account.ts";

const DAY_MS = 86_400_000;
const TOOLS = new Map([
  ["exec", "bash"],
  ["exec_command", "bash"],
  ["write_stdin", "bash"],
  ["apply_patch", "edit"],
]);

const lineSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("response_item"),
    payload: z.object({ type: z.enum(["function_call", "custom_tool_call"]), name: z.string() }),
  }),
  z.object({
    type: z.literal("token_usage_record"),
    payload: z.object({
      thread_id: z.string().catch(""),
      model: z.string().optional().catch(undefined),
      usage: z.object({
        input_tokens: tokens,
        cached_input_tokens: tokens,
        cache_write_input_tokens: tokens,
        output_tokens: tokens,
        reasoning_output_tokens: tokens,
      }),
    }),
  }),
]);

/** codex files a session under the local date of its start, and the session's id begins with that time. */
export function findRollout(session: string, env: Env): string | undefined {
  const start = Number.parseInt(session.replace("-", "").slice(0, 12), 16) || 0;
  return [start, start - DAY_MS, start + DAY_MS]
    .map((time) => join(codexHome(env), "sessions", ...new Date(time).toISOString().slice(0, 10).split("-")))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .find((file) => file.endsWith(`${session}.jsonl`));
}

/** Reads a rollout from its start. Calls are keyed by position, since a gateway may give every response one id. */
export function readRollout(): LineReader {
  let tools: string[] = [];
  let position = 0;

  return lineReader(lineSchema, ({ type, payload }): CliEvent[] => {
    if (type === "response_item") {
      tools.push(TOOLS.get(payload.name) ?? payload.name);
      return [];
    }
    const { input_tokens, cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = payload.usage;
    const { output_tokens: output, reasoning_output_tokens: reasoning } = payload.usage;
    const usage = {
      input: Math.max(0, input_tokens - cacheRead - cacheWrite),
      cacheRead,
      cacheWrite,
      output,
      reasoning,
    };
    const call = { key: `${payload.thread_id}/${position++}`, model: payload.model, usage, tools };
    tools = [];
    return [{ type: "usage", ...call }];
  });
}
