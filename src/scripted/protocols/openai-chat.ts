import { z } from "zod";
import { inputTokens } from "../../cost/usage.ts";
import { chunksOf } from "../output.ts";
import type { Block, Protocol, Reply } from "../protocol.ts";
import { newId, newSeal } from "./ids.ts";
import { checkGrammar, checkMessages, hostOf } from "./openai-chat-rules.ts";
import { cacheFields, cachePolicy, contentBlocks, contentSchema, hasBreakpoints, roleOf } from "./openai-prompt.ts";
import { checkTools, openAiError } from "./openai-rules.ts";

const FINISH_REASONS = { end: "stop", calls: "tool_calls", limit: "length", broken: null };

const messageSchema = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: contentSchema.default([]),
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish(),
  reasoning_details: z.array(z.object({ data: z.string().optional() })).nullish(),
  tool_calls: z
    .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
    .nullish(),
  tool_call_id: z.string().optional(),
});

const requestSchema = z.object({
  model: z.string(),
  messages: z.array(messageSchema).min(1),
  tools: z
    .array(z.looseObject({ function: z.looseObject({ name: z.string(), strict: z.boolean().nullish() }) }))
    .default([]),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
  reasoning_effort: z.string().nullish(),
  stream: z.boolean().default(false),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
  ...cacheFields,
});

/** Chat Completions, as OpenAI-compatible servers speak it. Like the local ones, it asks for no key. */
export const openAiChat: Protocol = {
  name: "openai-chat",
  route: /^\/v1\/chat\/completions$/,
  error: openAiError,
  read(body) {
    const request = requestSchema.parse(body);
    const { model } = request;
    const tools = request.tools.map(({ function: { name, parameters, strict } }) => ({
      name,
      schema: parameters,
      strict,
    }));
    const blocks = [
      ...request.tools.map(
        (tool): Block => ({ role: "system", kind: "tool", text: JSON.stringify(tool), path: "tools" }),
      ),
      ...request.messages.flatMap(messageBlocks),
    ];
    const head = { id: newId("chatcmpl-"), created: Math.floor(Date.now() / 1000), model };

    return {
      model,
      blocks,
      tools: tools.map(({ name }) => name),
      maxOutputTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
      streams: request.stream,
      cache: cachePolicy(request, request.reasoning_effort, blocks),
      accept() {
        checkTools(tools);
        checkGrammar(tools);
        checkMessages(model, request.messages, blocks);
        return blocks;
      },
      whole(reply) {
        const choice = { index: 0, message: messageOf(reply, model), finish_reason: FINISH_REASONS[reply.stop] };
        return { ...head, object: "chat.completion", choices: [choice], usage: usageOf(reply, model) };
      },
      *events(reply) {
        const chunk = (fields: object) => ({ data: { ...head, object: "chat.completion.chunk", ...fields } });
        const delta = (delta: object, finish_reason: string | null = null) =>
          chunk({ choices: [{ index: 0, delta, finish_reason }] });
        const { role, content, tool_calls = [], reasoning_details, ...thoughts } = messageOf(reply, model);
        yield delta({ role, content: "" });
        for (const [field, thought] of Object.entries(thoughts)) {
          for (const text of chunksOf(String(thought ?? ""))) yield delta({ [field]: text });
        }
        if (reasoning_details) yield delta({ reasoning_details });
        for (const text of chunksOf(content ?? "")) yield delta({ content: text });
        for (const [index, call] of tool_calls.entries()) {
          yield delta({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: "" } }] });
          for (const text of chunksOf(call.function.arguments)) {
            yield delta({ tool_calls: [{ index, function: { arguments: text } }] });
          }
        }
        if (reply.stop === "broken") return;
        yield delta({}, FINISH_REASONS[reply.stop]);
        if (request.stream_options?.include_usage) yield chunk({ choices: [], usage: usageOf(reply, model) });
        yield { data: "[DONE]" };
      },
    };
  },
};

function messageBlocks(message: z.infer<typeof messageSchema>, index: number): Block[] {
  const base = { role: roleOf(message.role), path: `messages[${index}]` };
  if (message.role === "tool")
    return contentBlocks(message.content, { ...base, kind: "result", id: message.tool_call_id });
  const thought = message.reasoning_content ?? message.reasoning;
  return [
    ...(thought ? [{ ...base, kind: "reasoning" as const, text: thought }] : []),
    ...contentBlocks(message.content, { ...base, kind: "text" }),
    ...(message.tool_calls ?? []).map(({ id, function: call }): Block => {
      return { ...base, kind: "call", id, text: `${call.name} ${call.arguments}` };
    }),
  ];
}

function messageOf({ parts }: Reply, model: string) {
  const { reasoningField, signsCalls } = hostOf(model);
  const calls = parts
    .filter((part) => part.kind === "call")
    .map(({ name, text }) => ({ id: newId("call_"), type: "function", function: { name, arguments: text } }));
  return {
    role: "assistant",
    content: parts.find(({ kind }) => kind === "text")?.text ?? null,
    [reasoningField]: parts.find(({ kind }) => kind === "reasoning")?.text,
    reasoning_details:
      signsCalls && calls[0] ? [{ type: "reasoning.encrypted", id: calls[0].id, data: newSeal() }] : undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** Cached tokens are inside the prompt count. */
function usageOf({ usage }: Reply, model: string) {
  return {
    prompt_tokens: inputTokens(usage),
    prompt_tokens_details: {
      cached_tokens: usage.cacheRead,
      ...(hasBreakpoints(model) && { cache_write_tokens: usage.cacheWrite }),
    },
    completion_tokens: usage.output,
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
    total_tokens: inputTokens(usage) + usage.output,
  };
}
