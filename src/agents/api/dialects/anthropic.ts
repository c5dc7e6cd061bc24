import { type AnthropicLanguageModelOptions, createAnthropic } from "@ai-sdk/anthropic";
import type { Effort } from "../../../workflow/vocabulary.ts";
import { type Dialect, FIVE_MINUTES, nearestEffort, thinkingBudget } from "./dialect.ts";

const LEAST_THINKING_BUDGET = 1024;

export function dialect(model: string): Dialect {
  const [, major, minor = "0"] = /claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?/.exec(model) ?? [];
  const version = major ? Number(`${major}.${minor}`) : 0;
  return {
    connect: (settings) => createAnthropic(settings)(model),
    settings({ effort, outputLimit }) {
      if (version >= 4.6) {
        return { maxOutputTokens: outputLimit, providerOptions: { anthropic: adaptive(model, version, effort) } };
      }
      const budgetTokens = version >= 3.7 ? thinkingBudget(effort, outputLimit) : 0;
      if (budgetTokens < LEAST_THINKING_BUDGET) return { maxOutputTokens: outputLimit };
      return {
        // The SDK adds the budget to this.
        maxOutputTokens: outputLimit - budgetTokens,
        providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens } } },
      };
    },
    temperature: version >= 4.7 ? "never" : version >= 3.7 ? "without_reasoning" : undefined,
    breakpoint: { anthropic: { cacheControl: { type: "ephemeral" } } },
    cacheLifeMs: FIVE_MINUTES,
    bindsReasoning: bindsThinking(model, version),
    search: {
      tool: { type: "provider", id: "anthropic.web_search_20250305", name: "web_search", args: { maxUses: 1 } },
      most: 1,
      feeUsd: (searches) => searches * 0.01,
    },
  };
}

function bindsThinking(model: string, version: number): boolean {
  return model.includes("fable") ? version >= 5.1 : version >= 5.5 && !model.includes("haiku");
}

function adaptive(model: string, version: number, wanted: Effort) {
  const alwaysThinks = model.includes("fable") || bindsThinking(model, version);
  const effort = nearestEffort(wanted, version >= 4.7 ? ["low", "medium", "high", "xhigh"] : ["low", "medium", "high"]);
  if (!alwaysThinks && (wanted === "none" || wanted === "minimal")) {
    return { effort, thinking: { type: "disabled" } } satisfies AnthropicLanguageModelOptions;
  }
  // Should a prefix change after all, as when the SDK is upgraded in mid-step, the step must not be stuck on a refusal.
  const blockBinding = bindsThinking(model, version) ? ({ prefixMismatchBehavior: "drop_block" } as const) : undefined;
  return { effort, thinking: { type: "adaptive", blockBinding } } satisfies AnthropicLanguageModelOptions;
}
