import type { Block, Protocol } from "../protocol.ts";
import { invalid, retryAfterHeader } from "../refusal.ts";
import { traitsOf } from "./anthropic-models.ts";
import type { AnthropicRequest } from "./anthropic-request.ts";
import { newId } from "./ids.ts";
import { findUnpaired } from "./pairing.ts";
import { asSchema, isOpenObject, isUnion, schemasIn } from "./tool-schema.ts";

const MAX_BREAKPOINTS = 4;
const MIN_THINKING_BUDGET = 1024;

/** Throws what the Messages API would answer to a request that it refuses. */
export function checkRequest(request: AnthropicRequest, blocks: Block[]): void {
  const [problem] = [
    ...toolProblems(request),
    ...modelProblems(request),
    ...thinkingProblems(request),
    ...messageProblems(request, blocks),
  ];
  if (problem) throw invalid(problem);
}

function* toolProblems({ tools }: AnthropicRequest): Generator<string> {
  if (new Set(tools.map(({ name }) => name)).size < tools.length) yield "tools: Tool names must be unique.";
  for (const [index, { type = "custom", name, input_schema, strict }] of tools.entries()) {
    if (type !== "custom") continue;
    const path = `tools.${index}.custom`;
    if (!/^[\w-]{1,128}$/.test(name)) yield `${path}.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`;
    if (asSchema(input_schema).type !== "object") yield `${path}.input_schema.type: Input should be 'object'`;
    if (isUnion(input_schema)) {
      yield `${path}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`;
    }
    if (strict && [...schemasIn(input_schema)].some(({ schema }) => isOpenObject(schema))) {
      yield `${path}: For 'object' type, 'additionalProperties' must be explicitly set to false`;
    }
  }
}

function* modelProblems({
  model,
  max_tokens = 0,
  temperature,
  thinking,
  messages,
}: AnthropicRequest): Generator<string> {
  const traits = traitsOf(model);
  if (max_tokens > traits.mostOutput) {
    yield `max_tokens: ${max_tokens} > ${traits.mostOutput}, which is the maximum allowed number of output tokens for ${model}`;
  }
  if (temperature !== 1 && traits.refusesTemperature) yield "`temperature` is deprecated for this model.";
  if (temperature !== 1 && (thinking?.type === "enabled" || thinking?.type === "adaptive")) {
    yield "`temperature` may only be set to 1 when thinking is enabled or in adaptive mode.";
  }
  if (thinking?.type === "adaptive" && traits.refusesAdaptive) yield "adaptive thinking is not supported on this model";
  if (thinking?.type === "enabled" ? traits.refusesBudget : thinking?.type === "disabled" && traits.refusesNoThinking) {
    yield `"thinking.type.${thinking?.type}" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`;
  }
  if (messages.at(-1)?.role === "assistant" && traits.refusesPrefill) {
    yield "This model does not support assistant message prefill. The conversation must end with a user message.";
  }
}

function* thinkingProblems({ model, thinking, max_tokens, tool_choice }: AnthropicRequest): Generator<string> {
  const { refusesForcedTools } = traitsOf(model);
  const forcesTool = tool_choice?.type === "any" || tool_choice?.type === "tool";
  if (forcesTool && refusesForcedTools) yield 'tool_choice: type "tool" and "any" are not supported for this model.';
  if (thinking?.type !== "enabled") return;
  const budget = thinking.budget_tokens ?? 0;
  if (budget < MIN_THINKING_BUDGET) {
    yield `thinking.enabled.budget_tokens: Input should be greater than or equal to ${MIN_THINKING_BUDGET}`;
  }
  if (budget >= (max_tokens ?? Infinity)) yield "`max_tokens` must be greater than `thinking.budget_tokens`.";
  if (forcesTool) yield "Thinking may not be enabled when tool_choice forces tool use.";
}

function* messageProblems({ messages }: AnthropicRequest, blocks: Block[]): Generator<string> {
  for (const [index, { role, content }] of messages.entries()) {
    if (content.length === 0 && role !== "system" && (role === "user" || index < messages.length - 1)) {
      yield `messages.${index}: all messages must have non-empty content except for the optional final assistant message`;
    }
  }
  const ids = new Set<string | undefined>();
  for (const { kind, text, path, id, cacheMs } of blocks) {
    if (kind === "text" && !/\S/.test(text)) {
      yield `${path}: text content blocks must ${text ? "contain non-whitespace text" : "be non-empty"}`;
    }
    if (kind === "reasoning" && cacheMs) yield `${path}.thinking.cache_control: Extra inputs are not permitted`;
    if (kind === "call" && ids.has(id)) yield `${path}: \`tool_use\` ids must be unique`;
    if (kind === "call") ids.add(id);
  }
  const unpaired = findUnpaired(blocks, "first");
  if (unpaired?.kind === "call") {
    yield `${unpaired.path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${unpaired.id}.`;
  } else if (unpaired) {
    yield `${unpaired.path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${unpaired.id}.`;
  }
  const breakpoints = blocks.filter(({ cacheMs }) => cacheMs).length;
  if (breakpoints > MAX_BREAKPOINTS) {
    yield `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided. Found ${breakpoints}.`;
  }
}

const ERRORS: Record<number, [type: string, message: string]> = {
  401: ["authentication_error", "invalid x-api-key"],
  402: ["billing_error", "There is an issue with your billing or payment information."],
  403: ["permission_error", "Your API key does not have permission to use the specified resource."],
  404: ["not_found_error", "The requested resource could not be found."],
  413: ["request_too_large", "Request exceeds the maximum allowed number of bytes."],
  429: ["rate_limit_error", "This request would exceed the rate limit for your organization."],
  529: ["overloaded_error", "Overloaded"],
};

export const anthropicError: Protocol["error"] = (refusal) => {
  const { kind, tokens, window } = refusal.reason;
  const status = kind === "quota" || kind === "context" ? 400 : refusal.reason.status;
  const [type, usual] =
    ERRORS[status] ??
    (status < 500 ? ["invalid_request_error", "Invalid request"] : ["api_error", "Internal server error"]);
  const byKind = {
    no_key: "x-api-key header is required",
    quota:
      "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.",
    context: `prompt is too long: ${tokens} tokens > ${window} maximum`,
  };
  const error = { type, message: refusal.reason.message ?? (kind ? byKind[kind] : usual) };
  return { status, headers: retryAfterHeader(refusal), body: { type: "error", error, request_id: newId("req_") } };
};
