import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "../prefix-cache.ts";
import type { Block, CachePolicy } from "../protocol.ts";

/** A message's content, in Responses and Chat Completions alike. */
export const contentSchema = z.preprocess(
  (value) => (typeof value === "string" ? [{ text: value }] : (value ?? [])),
  z.array(z.object({ text: z.string().default(""), prompt_cache_breakpoint: z.unknown().optional() })),
);

export const cacheFields = {
  prompt_cache_key: z.string().nullish(),
  prompt_cache_retention: z.string().nullish(),
  prompt_cache_options: z.object({ mode: z.enum(["implicit", "explicit"]).optional() }).nullish(),
};

const MINIMUM = 1024;
const STEP = 128;
const BREAKPOINT_LIFE_MS = 30 * MINUTE_MS;
const MAX_WRITES = 4;
const LOOK_BACK_MESSAGES = 20;

export function roleOf(role: string | undefined): Block["role"] {
  if (role === "assistant") return "model";
  return role === "system" || role === "developer" ? "system" : "user";
}

export function contentBlocks(content: z.infer<typeof contentSchema>, base: Omit<Block, "text">): Block[] {
  const parts = content.map(({ text, prompt_cache_breakpoint }) => {
    return { ...base, text, cacheMs: prompt_cache_breakpoint ? BREAKPOINT_LIFE_MS : undefined };
  });
  if (base.kind === "text") return parts;
  return [{ ...base, text: parts.map(({ text }) => text).join("\n"), cacheMs: parts.at(-1)?.cacheMs }];
}

/** From GPT-5.6 on, a prefix hits only where a breakpoint ended it, and writing costs extra. */
export function hasBreakpoints(model: string): boolean {
  const [, major = 0, minor = 0] = /^gpt-(\d+)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}

/** Also settles which of `blocks` are breakpoints: the newest four, of which the implicit one ends the last user message. */
export function cachePolicy(
  request: z.infer<z.ZodObject<typeof cacheFields>> & { model: string },
  effort: unknown,
  blocks: Block[],
): CachePolicy {
  const scope = ["openai", request.model, effort, request.prompt_cache_key];
  if (!hasBreakpoints(request.model)) {
    const lifeMs = request.prompt_cache_retention === "24h" ? 24 * HOUR_MS : 5 * MINUTE_MS;
    return { mode: "automatic", scope, minimum: MINIMUM, step: STEP, lifeMs };
  }
  const lookups = new Set(blocks.filter(({ cacheMs }) => cacheMs));
  if (request.prompt_cache_options?.mode !== "explicit") {
    const endOfSystem = blocks[blocks.findIndex(({ role }) => role !== "system") - 1];
    const endings = blocks.filter((block, index) => endsUserMessage(block, blocks[index + 1]));
    for (const block of [endOfSystem, ...endings.slice(-1 - LOOK_BACK_MESSAGES)]) if (block) lookups.add(block);
    const implicit = endings.at(-1);
    if (implicit) implicit.cacheMs = BREAKPOINT_LIFE_MS;
  }
  for (const block of blocks.filter(({ cacheMs }) => cacheMs).slice(0, -MAX_WRITES)) block.cacheMs = undefined;
  return { mode: "breakpoints", scope, minimum: MINIMUM, lookups };
}

/** A run of tool results counts as one message. */
function endsUserMessage(block: Block, next: Block | undefined): boolean {
  return block.role === "user" && (block.kind === "result" ? next?.kind !== "result" : next?.path !== block.path);
}
