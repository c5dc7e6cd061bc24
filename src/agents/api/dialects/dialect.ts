import { EFFORTS, type Effort } from "../../../workflow/vocabulary.ts";
import type { CallOptions, LanguageModel, ProviderOptions, ToolDefinition } from "../sdk.ts";

/** What differs between providers, for one model. */
export interface Dialect {
  connect(settings: { baseURL: string; apiKey: string | undefined; fetch: typeof fetch }): LanguageModel;
  /** The limit on the wire, reasoning included, must not pass `outputLimit`. */
  settings(call: {
    effort: Effort;
    outputLimit: number;
    /** The same for calls that share a prefix. Absent when caching is off. */
    cacheKey: string | undefined;
    /** Whether the call has the provider's search tool. */
    searches: boolean;
  }): Pick<CallOptions, "maxOutputTokens" | "providerOptions">;
  /** Where the model does not always take a temperature. */
  temperature?: "without_reasoning" | "never";
  toolSettings?: { strict: boolean };
  /** Whether tools may be compiled to a grammar, as by llama.cpp and Gemini, which refuse long bounded repetitions. */
  compilesSchemas?: boolean;
  /** Whether an error of any status refuses the call, if the stream has had no output yet. */
  refusesInStream?: boolean;
  /** The highest output limit that the model takes, where a higher one would be refused. */
  mostOutput?: number;
  /** Marks the end of a prefix to cache, where the provider caches nothing unasked. */
  breakpoint?: ProviderOptions;
  cacheLifeMs: number;
  /** Whether reasoning is valid only while everything before it stays unchanged. */
  bindsReasoning?: boolean;
  search?: {
    tool: ToolDefinition;
    /** The searches that a call's reservation allows for. */
    most: number;
    feeUsd(searches: number): number;
  };
}

export const FIVE_MINUTES = 300_000;

/** The least of the model's levels that is no less than `effort`, or else its highest. */
export function nearestEffort<Level extends Effort>(effort: Effort, levels: readonly Level[]): Level | undefined {
  return levels.find((level) => EFFORTS.indexOf(level) >= EFFORTS.indexOf(effort)) ?? levels.at(-1);
}

const THINKING_TOKENS = { none: 0, minimal: 0, low: 2_000, medium: 6_000, high: 16_000, xhigh: 24_000 };

/** For models that take a number of tokens to think in. Half of the output limit is left for the answer. */
export function thinkingBudget(effort: Effort, outputLimit: number): number {
  return Math.min(THINKING_TOKENS[effort], Math.floor(outputLimit / 2));
}
