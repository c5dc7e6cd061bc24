import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "../prefix-cache.ts";
import type { Block } from "../protocol.ts";

const cacheControl = z.object({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).nullish();
const orText = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (typeof value === "string" ? [{ type: "text", text: value }] : value), z.array(item));

const leaf = z.looseObject({ type: z.string(), text: z.string().optional(), cache_control: cacheControl });
const content = leaf.extend({
  thinking: z.string().optional(),
  signature: z.string().optional(),
  data: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  tool_use_id: z.string().optional(),
});

export const requestSchema = z.object({
  model: z.string(),
  max_tokens: z.int().nonnegative().optional(),
  temperature: z.number().min(0).max(1).default(1),
  stream: z.boolean().default(false),
  system: orText(content).default([]),
  messages: z.array(z.object({ role: z.enum(["user", "assistant", "system"]), content: orText(content) })).min(1),
  tools: z
    .array(z.looseObject({ name: z.string(), strict: z.boolean().optional(), cache_control: cacheControl }))
    .default([]),
  tool_choice: z.looseObject({ type: z.string(), name: z.string().optional() }).optional(),
  thinking: z
    .object({
      type: z.string().optional(),
      budget_tokens: z.int().optional(),
      block_binding: z.object({ prefix_mismatch_behavior: z.enum(["error", "drop_block"]) }).optional(),
    })
    .optional(),
  output_config: z.object({ effort: z.string().optional() }).optional(),
  cache_control: cacheControl,
});
export type AnthropicRequest = z.infer<typeof requestSchema>;

const resultContent = orText(leaf).default([]);

export function blocksOf(request: AnthropicRequest): Block[] {
  const { tool_choice: choice = { type: "auto" } } = request;
  const blocks: Block[] = [
    ...request.tools.map(({ cache_control, ...tool }, index): Block => {
      const cacheMs = lifeOf(cache_control);
      return { role: "system", kind: "tool", text: JSON.stringify(tool), path: `tools.${index}`, cacheMs };
    }),
    ...request.system.map((block, index) => blockOf(block, "system", `system.${index}`)),
    // Another tool choice keeps the cached tools and system prompt, but not the messages.
    { role: "system", kind: "other", text: "", path: "tool_choice", id: JSON.stringify(choice) },
    ...request.messages.flatMap(({ role, content }, message) =>
      content.map((block, index) =>
        blockOf(block, role === "assistant" ? "model" : role, `messages.${message}.content.${index}`),
      ),
    ),
  ];
  const last = blocks.at(-1);
  if (last) last.cacheMs ??= lifeOf(request.cache_control);
  return blocks;
}

function blockOf({ cache_control, ...block }: z.infer<typeof content>, role: Block["role"], path: string): Block {
  const base = { role, path, cacheMs: lifeOf(cache_control) };
  switch (block.type) {
    case "text":
      return { ...base, kind: "text", text: block.text ?? "" };
    case "thinking":
    case "redacted_thinking":
      return { ...base, kind: "reasoning", text: block.thinking ?? "", signature: block.signature ?? block.data };
    case "tool_use":
      return { ...base, kind: "call", id: block.id, text: `${block.name} ${JSON.stringify(block.input)}` };
    case "tool_result": {
      const inner = resultContent.parse(block.content);
      const text = inner.map(({ text }) => text ?? "").join("\n");
      const cacheMs = base.cacheMs ?? lifeOf(inner.at(-1)?.cache_control);
      return { ...base, kind: "result", id: block.tool_use_id, text, cacheMs };
    }
    default:
      return { ...base, kind: "other", text: JSON.stringify(block) };
  }
}

function lifeOf(control: z.infer<typeof cacheControl>): number | undefined {
  if (!control) return undefined;
  return control.ttl === "1h" ? HOUR_MS : 5 * MINUTE_MS;
}
