import type { Spend } from "../cost/spend.ts";
import { inputTokens, type Usage } from "../cost/usage.ts";
import type { MeteredCall, Readings } from "./meter.ts";

/** Every figure of a run, with its name in the report. */
export const FIGURES = {
  cost_usd: "Cost",
  calls_attempted: "Calls attempted",
  calls_completed: "Calls completed",
  calls_timed_out: "Calls timed out",
  calls_terminated: "Calls terminated",
  calls_failed: "Calls failed",
  steps: "Model steps",
  tool_calls: "Tool calls",
  wall_ms: "Wall time",
  provider_ms: "Time in calls",
  prompt_characters: "Characters in steps' prompts",
  largest_prompt_tokens: "Largest prompt, tokens",
  input_tokens: "Input tokens, all",
  uncached_tokens: "Input tokens, uncached",
  cache_read_tokens: "Input tokens, read from cache",
  cache_write_tokens: "Input tokens, written to cache",
  output_tokens: "Output tokens, all",
  reasoning_tokens: "Output tokens, reasoning",
  total_tokens: "Total tokens",
  events_omitted: "Most events left out of a prompt",
  maskings: "Maskings",
  masked_tokens: "Tokens masked",
} as const;

export type FigureName = keyof typeof FIGURES;
/** The cost is null unless every call had usage and a price. */
export type Figures = Record<Exclude<FigureName, "cost_usd">, number> & { cost_usd: number | null };

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export function figuresOf({ calls, prompts, maskings }: Readings, spend: Spend, wallMs: number): Figures {
  const ended = (how: MeteredCall["ended"]) => calls.filter((call) => call.ended === how).length;
  const usages = calls.flatMap((call) => call.usage ?? []);
  const tokens = (kind: keyof Usage) => sum(usages.map((usage) => usage[kind]));
  const input = usages.map(inputTokens);
  return {
    cost_usd: spend.unpriced + spend.unmeasured > 0 ? null : spend.usd,
    calls_attempted: calls.length,
    calls_completed: ended("completed"),
    calls_timed_out: ended("timed_out"),
    calls_terminated: ended("terminated"),
    calls_failed: ended("failed"),
    steps: prompts.length,
    tool_calls: sum(calls.map((call) => call.toolCalls)),
    wall_ms: Math.round(wallMs),
    provider_ms: Math.round(sum(calls.map((call) => call.ms))),
    prompt_characters: sum(prompts.map((prompt) => prompt.characters)),
    largest_prompt_tokens: input.reduce((most, size) => Math.max(most, size), 0),
    input_tokens: sum(input),
    uncached_tokens: tokens("input"),
    cache_read_tokens: tokens("cacheRead"),
    cache_write_tokens: tokens("cacheWrite"),
    output_tokens: tokens("output"),
    reasoning_tokens: tokens("reasoning"),
    total_tokens: sum(input) + tokens("output"),
    events_omitted: Math.max(0, ...prompts.map((prompt) => prompt.omitted)),
    maskings: maskings.length,
    masked_tokens: Math.round(sum(maskings)),
  };
}

/** The same calls, as each party counted them. A call that the provider turned away is in none of the counts. */
export interface Accounts {
  agents: { calls: number; with_usage: number; tokens: number };
  ledger: { calls: number; with_usage: number; priced: number; usd: number; held_usd: number };
  /** Only a scripted server can be asked. It has no `usd` under a flat price, which it does not know. */
  server: { calls: number; tokens: number; usd: number | null } | null;
}

export function accountsOf(
  { calls }: Readings,
  spend: Spend,
  server: { calls: readonly { usage?: Usage; refusal?: string }[]; usd: number | null } | undefined,
): Accounts {
  const tokensOf = (list: readonly { usage?: Usage }[]) =>
    sum(list.map(({ usage }) => (usage ? inputTokens(usage) + usage.output : 0)));
  const measured = spend.calls - spend.unmeasured;
  return {
    agents: {
      calls: calls.filter((call) => !call.rejected).length,
      with_usage: calls.filter((call) => call.usage).length,
      tokens: tokensOf(calls),
    },
    ledger: {
      calls: spend.calls,
      with_usage: measured,
      priced: measured - spend.unpriced,
      usd: spend.usd,
      held_usd: spend.heldUsd,
    },
    server: server
      ? { calls: server.calls.filter((call) => !call.refusal).length, tokens: tokensOf(server.calls), usd: server.usd }
      : null,
  };
}
