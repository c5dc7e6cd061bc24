import { createGoogle, type GoogleLanguageModelOptions } from "@ai-sdk/google";
import type { Effort } from "../../../workflow/vocabulary.ts";
import { type Dialect, FIVE_MINUTES, nearestEffort, thinkingBudget } from "./dialect.ts";

/** The first match holds. Aliases and unknown models get the two levels that every model has. */
const THINKING_LEVELS: [RegExp, readonly Exclude<Effort, "none">[]][] = [
  [/^gemini-3-pro/, ["low", "high"]],
  [/^gemini-3(\.[156])?-flash/, ["minimal", "low", "medium", "high"]],
  [/^gemini-4-(hydrogen|neon)/, ["low", "medium", "high", "xhigh"]],
  [/^gemini-[3-9]/, ["low", "medium", "high"]],
  [/^gemini-(?![12])/, ["low", "high"]],
];

export function dialect(model: string): Dialect {
  return {
    connect: (settings) => createGoogle(settings)(model),
    settings: ({ effort, outputLimit }) => ({
      maxOutputTokens: outputLimit,
      providerOptions: { google: { thinkingConfig: thinkingConfig(model, effort, outputLimit) } },
    }),
    // Past this, the SDK continues Gemini 4's reply in a second request, whose prompt no reservation covers.
    mostOutput: /^gemini-(1|2\.0)/.test(model) ? 8192 : 65_536,
    compilesSchemas: true,
    cacheLifeMs: FIVE_MINUTES,
    search: {
      tool: { type: "provider", id: "google.google_search", name: "web_search", args: {} },
      // Gemini takes no limit on its queries. Gemini 2 charges once for them all.
      most: 10,
      feeUsd: (searches) => (model.startsWith("gemini-2") ? Math.min(searches, 1) * 0.035 : searches * 0.014),
    },
  };
}

function thinkingConfig(model: string, effort: Effort, limit: number): GoogleLanguageModelOptions["thinkingConfig"] {
  if (model.startsWith("gemini-2.5")) {
    // Pro cannot stop thinking.
    return { thinkingBudget: Math.max(thinkingBudget(effort, limit), model.includes("pro") ? 128 : 0) };
  }
  const levels = THINKING_LEVELS.find(([pattern]) => pattern.test(model))?.[1];
  return levels && { thinkingLevel: nearestEffort(effort, levels) };
}
