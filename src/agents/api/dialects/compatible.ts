import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { type Dialect, FIVE_MINUTES } from "./dialect.ts";

export function dialect(model: string): Dialect {
  return {
    // The SDK files a thought signature under the provider's name, and sends back only those filed under `google`.
    connect: (settings) => createOpenAICompatible({ ...settings, name: "google", includeUsage: true }).chatModel(model),
    // No effort is sent: a server cannot be asked whether a model takes one, and some refuse the call if it does not.
    settings: ({ outputLimit }) => ({ maxOutputTokens: outputLimit }),
    // Gateways such as OpenRouter name Claude like this, and cache it only at breakpoints.
    breakpoint: model.startsWith("anthropic/")
      ? { openaiCompatible: { cache_control: { type: "ephemeral" } } }
      : undefined,
    cacheLifeMs: FIVE_MINUTES,
  };
}
