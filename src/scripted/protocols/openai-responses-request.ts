import { z } from "zod";
import type { Block } from "../protocol.ts";
import { invalid, Refusal } from "../refusal.ts";
import { isSeal } from "./ids.ts";
import { cacheFields, contentBlocks, contentSchema, roleOf } from "./openai-prompt.ts";
import { checkTools, type Tool } from "./openai-rules.ts";
import { findUnpaired } from "./pairing.ts";

const MIN_OUTPUT_TOKENS = 16;
const MISSING_EFFORTS: [models: RegExp, efforts: string[]][] = [
  [/^gpt-5(-mini|-nano)?$/, ["none", "xhigh"]],
  [/^gpt-6/, ["minimal"]],
  [/^gpt-6-astra|^gpt-6\.1-sol/, ["none"]],
];

const plainTool = z.looseObject({ type: z.string(), name: z.string().optional(), strict: z.boolean().nullish() });
const toolSchema = plainTool.extend({ tools: z.array(plainTool).optional() });

const itemSchema = z.looseObject({
  type: z.string().default("message"),
  id: z.string().nullish(),
  role: z.string().optional(),
  call_id: z.string().nullish(),
  name: z.string().optional(),
  encrypted_content: z.string().nullish(),
  tools: z.array(toolSchema).optional(),
});
export type Item = z.infer<typeof itemSchema>;

export const requestSchema = z.object({
  model: z.string(),
  instructions: z.string().nullish(),
  input: z.preprocess(
    (value) => (typeof value === "string" ? [{ role: "user", content: value }] : value),
    z.array(itemSchema),
  ),
  tools: z.array(toolSchema).default([]),
  max_output_tokens: z.int().min(MIN_OUTPUT_TOKENS).nullish(),
  reasoning: z.object({ effort: z.string().nullish() }).nullish(),
  temperature: z.number().default(1),
  stream: z.boolean().default(false),
  store: z.boolean().default(true),
  previous_response_id: z.string().nullish(),
  ...cacheFields,
});
type Request = z.infer<typeof requestSchema>;

export type ResponsesTool = Tool & { isCustom: boolean; namespace: string | undefined };

/** codex declares most of its tools in an `additional_tools` item, some of them inside a namespace. */
export function toolsOf({ tools, input }: Request): ResponsesTool[] {
  return [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap((outer) =>
    (outer.tools ?? [outer]).map(({ type, name = type, parameters, strict }) => ({
      name,
      schema: type === "function" ? (parameters ?? undefined) : undefined,
      strict,
      isCustom: type === "custom",
      namespace: outer.tools && outer.name,
    })),
  );
}

export function blocksOf({ tools, instructions, input }: Request): Block[] {
  return [
    ...toolBlocks(tools, "tools"),
    ...(instructions ? [{ role: "system", kind: "text", text: instructions, path: "instructions" } as const] : []),
    ...input.flatMap((item, index) => itemBlocks(item, `input[${index}]`)),
  ];
}

function toolBlocks(tools: unknown[], path: string): Block[] {
  return tools.map((tool) => ({ role: "system", kind: "tool", text: JSON.stringify(tool), path }));
}

function itemBlocks({ id: _, ...item }: Item, path: string): Block[] {
  const id = item.call_id ?? undefined;
  switch (item.type) {
    case "additional_tools":
      return toolBlocks(item.tools ?? [], path);
    case "message":
      return contentBlocks(contentSchema.parse(item.content), { role: roleOf(item.role), kind: "text", path });
    case "reasoning":
      return contentBlocks(contentSchema.parse(item.summary), { role: "model", kind: "reasoning", path });
    case "function_call":
    case "custom_tool_call":
      return [{ role: "model", kind: "call", id, path, text: `${item.name} ${item.arguments ?? item.input}` }];
    case "function_call_output":
    case "custom_tool_call_output":
      return contentBlocks(contentSchema.parse(item.output), { role: "user", kind: "result", id, path });
    default:
      return [{ role: "system", kind: "other", text: JSON.stringify(item), path }];
  }
}

/** Throws what the Responses API would answer. `request.input` already holds the stored items that it refers to. */
export function checkRequest(request: Request, blocks: Block[]): void {
  if (request.previous_response_id) {
    throw invalid(
      `Previous response with id '${request.previous_response_id}' not found.`,
      "previous_response_not_found",
    );
  }
  checkTools(toolsOf(request));
  const { model, input } = request;
  const effort = request.reasoning?.effort;
  if (effort && MISSING_EFFORTS.some(([models, efforts]) => models.test(model) && efforts.includes(effort))) {
    throw invalid(`Unsupported value: '${effort}' is not supported with the '${model}' model.`, "unsupported_value");
  }
  if (request.temperature !== 1 && effort && effort !== "none") {
    throw invalid("Unsupported parameter: 'temperature' is not supported with this model.");
  }
  for (const [index, { type, id, encrypted_content }] of input.entries()) {
    if (type === "item_reference" || (type === "reasoning" && !encrypted_content)) {
      const message = `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`;
      throw new Refusal({ status: 404, message });
    }
    if (encrypted_content && !isSeal(encrypted_content)) {
      throw invalid(`The encrypted content for item ${id} could not be verified.`, "invalid_encrypted_content");
    }
    if (type === "reasoning" && (input[index + 1] ?? { role: "user" }).role === "user") {
      throw invalid(`Item '${id}' of type 'reasoning' was provided without its required following item.`);
    }
  }
  const unpaired = findUnpaired(blocks, "later");
  if (unpaired?.kind === "call") throw invalid(`No tool output found for function call ${unpaired.id}.`);
  if (unpaired) throw invalid(`No tool call found for function call output with call_id ${unpaired.id}.`);
}
