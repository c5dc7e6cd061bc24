import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { reasoningFields } from "./compatible-reasoning.ts";
import { type Dialect, FIVE_MINUTES } from "./dialect.ts";

interface ChatMessage {
  role: string;
  content: unknown;
  cache_control?: unknown;
}

export function dialect(model: string): Dialect {
  const takesTurns = /stral/i.test(model);
  return {
    connect: (settings) =>
      createOpenAICompatible({
        ...settings,
        name: "compatible",
        includeUsage: true,
        metadataExtractor: reasoningFields,
        transformRequestBody(body) {
          const messages = (body.messages as ChatMessage[]).map(withBreakpointOnText);
          return { ...body, messages: takesTurns ? alternating(messages) : messages };
        },
      }).chatModel(model),
    // No effort is sent: a server cannot be asked whether a model takes one, and some refuse the call if it does not.
    settings: ({ outputLimit }) => ({ maxOutputTokens: outputLimit }),
    // Gateways such as OpenRouter name Claude like this, and cache it only at breakpoints.
    breakpoint: model.startsWith("anthropic/")
      ? { openaiCompatible: { cache_control: { type: "ephemeral" } } }
      : undefined,
    cacheLifeMs: FIVE_MINUTES,
    compilesSchemas: true,
    // The Claude models that think without being asked to are those that bind it.
    bindsReasoning: model.includes("claude"),
  };
}

/** The SDK marks a message of one text as a whole, and OpenRouter documents that only for a tool's result. */
function withBreakpointOnText(message: ChatMessage): ChatMessage {
  const { cache_control, ...rest } = message;
  if (!cache_control || rest.role === "tool") return message;
  return { ...rest, content: [{ type: "text", text: rest.content, cache_control }] };
}

/** Mistral's models refuse a user's message that follows a tool's result or another of the user's. */
function alternating(messages: ChatMessage[]): ChatMessage[] {
  return messages.flatMap((message, index) =>
    message.role === "user" && ["tool", "user"].includes(messages[index - 1]?.role ?? "")
      ? [{ role: "assistant", content: "Understood." }, message]
      : message,
  );
}
