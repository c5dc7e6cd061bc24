import { createOpenAI, type OpenAILanguageModelResponsesOptions } from "@ai-sdk/openai";
import type { Effort } from "../../../workflow/vocabulary.ts";
import { type Dialect, FIVE_MINUTES, nearestEffort } from "./dialect.ts";

/**
 * The first match holds. A model that matches nothing does not reason. The SDK's catalog lacks some models, such as
 * `gpt-5.5-pro`, and guesses levels that they refuse.
 */
const EFFORT_LEVELS: [RegExp, readonly Effort[]][] = [
  [/-chat/, []],
  [/^gpt-5-pro/, ["high"]],
  [/^gpt-5\.\d+-pro/, ["medium", "high", "xhigh"]],
  [/^o\d|^gpt-5(\.1)?-codex(?!-max)/, ["low", "medium", "high"]],
  [/^gpt-5(-|$)/, ["minimal", "low", "medium", "high"]],
  [/^gpt-5\.1(?!\d|-codex)/, ["none", "low", "medium", "high"]],
  [/^gpt-5\.\d+(?!\d|-codex)|^gpt-6-(sol|luna)$|^gpt-6\.1-terra$/, ["none", "low", "medium", "high", "xhigh"]],
  [/^gpt-[5-9]/, ["low", "medium", "high", "xhigh"]],
];

export function dialect(model: string): Dialect {
  const levels = EFFORT_LEVELS.find(([pattern]) => pattern.test(model))?.[1] ?? [];
  const version = Number(/^gpt-(\d+(\.\d+)?)/.exec(model)?.[1] ?? 0);
  // From 5.6 on, a prefix is read only where a breakpoint ended it, and each write is billed, so we place them all.
  const explicit = version >= 5.6;
  return {
    connect: (settings) => createOpenAI(settings).responses(model),
    settings: ({ effort, outputLimit, cacheKey, searches }) => ({
      maxOutputTokens: outputLimit,
      providerOptions: {
        openai: {
          store: false,
          reasoningEffort: nearestEffort(effort, levels),
          // The SDK's default asks for one, and an organization that is not verified is then refused.
          reasoningSummary: null,
          promptCacheKey: cacheKey,
          promptCacheOptions: explicit ? { mode: "explicit" } : undefined,
          maxToolCalls: searches ? 1 : undefined,
        } satisfies OpenAILanguageModelResponsesOptions,
      },
    }),
    temperature: levels.length === 0 ? undefined : levels.includes("none") ? "without_reasoning" : "never",
    // Strict mode, the API's default, would make every optional argument required.
    toolSettings: { strict: false },
    refusesInStream: true,
    mostOutput: levels.length > 0 ? undefined : 16_384,
    breakpoint: explicit ? { openai: { promptCacheBreakpoint: { mode: "explicit" } } } : undefined,
    cacheLifeMs: explicit ? 6 * FIVE_MINUTES : FIVE_MINUTES,
    search: {
      tool: { type: "provider", id: "openai.web_search", name: "web_search", args: { searchContextSize: "low" } },
      most: 1,
      feeUsd: (searches) => searches * 0.01,
    },
  };
}
