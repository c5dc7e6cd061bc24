import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Usage } from "../../../cost/usage.ts";
import { type LineReader, lineReader, tokens } from "../events.ts";

const countsSchema = z.object({ input: tokens, cached: tokens, output: tokens, thoughts: tokens });

const lineSchema = z.object({
  type: z.literal("gemini"),
  id: z.string(),
  model: z.string().optional().catch(undefined),
  tokens: countsSchema,
});

/** Gemini's input includes the cached tokens, and its output leaves out the reasoning. */
export function usageOf({ input, cached, output, thoughts }: z.infer<typeof countsSchema>): Usage {
  const uncached = Math.max(0, input - cached);
  return { input: uncached, cacheRead: cached, cacheWrite: 0, output: output + thoughts, reasoning: thoughts };
}

/** The first file of a session, which is the one that a resumed process adds to. */
export function findChatLog(session: string, home: string): string | undefined {
  const within = (folder: string) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
  return within(join(home, ".gemini/tmp"))
    .flatMap((project) => within(join(project, "chats")))
    .sort()
    .find((file) => file.endsWith(`-${session.slice(0, 8)}.jsonl`));
}

/** A message is written again, under the same id, whenever it changes. */
export function readChatLog(): LineReader {
  return lineReader(lineSchema, ({ id, model, tokens }) => [{ type: "usage", key: id, model, usage: usageOf(tokens) }]);
}
