import type { Block } from "../protocol.ts";
import { invalid } from "../refusal.ts";
import { isSeal } from "./ids.ts";
import type { Tool } from "./openai-rules.ts";
import { findUnpaired } from "./pairing.ts";
import { schemasIn } from "./tool-schema.ts";

const MAX_REPETITIONS = 2000;

interface Message {
  role: string;
  tool_calls?: unknown[] | null;
  reasoning_content?: string | null;
  reasoning_details?: { data?: string }[] | null;
}

/** Compatible servers differ, so a model's name chooses whose ways are followed: OpenRouter's, Groq's or Mistral's. */
export function hostOf(model: string) {
  const signsCalls = /^google\/gemini-[3-9]/.test(model);
  const refusesReasoningContent = model.includes("gpt-oss");
  return {
    signsCalls,
    refusesReasoningContent,
    reasoningField: signsCalls || refusesReasoningContent ? "reasoning" : "reasoning_content",
    takesTurns: model.includes("stral"),
  };
}

/** llama.cpp, which LM Studio also runs, compiles the tools to a grammar. */
export function checkGrammar(tools: Tool[]): void {
  const bounds = tools
    .flatMap((tool) => [...schemasIn(tool.schema)])
    .flatMap(({ schema }) => [schema.maxLength, schema.maxItems]);
  if (bounds.some((bound) => Number(bound) >= MAX_REPETITIONS)) {
    throw invalid("Failed to initialize samplers: failed to parse grammar");
  }
}

export function checkMessages(model: string, messages: Message[], blocks: Block[]): void {
  const unpaired = findUnpaired(blocks, "first");
  if (unpaired) {
    throw invalid(
      unpaired.kind === "call"
        ? `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${unpaired.id}`
        : "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
    );
  }
  const host = hostOf(model);
  const newestUser = messages.findLastIndex(({ role }) => role === "user");
  for (const [index, { role, tool_calls, reasoning_content, reasoning_details }] of messages.entries()) {
    if (host.refusesReasoningContent && reasoning_content !== undefined) {
      throw invalid(`'messages.${index}' : property 'reasoning_content' is unsupported`);
    }
    if (
      host.signsCalls &&
      tool_calls &&
      index > newestUser &&
      !reasoning_details?.some(({ data = "" }) => isSeal(data))
    ) {
      throw invalid("Gemini models require OpenRouter reasoning details to be preserved in each request.");
    }
    if (host.takesTurns && role === "user" && messages[index - 1]?.role === "tool") {
      throw invalid("Unexpected role 'user' after role 'tool'", "3230");
    }
  }
}
