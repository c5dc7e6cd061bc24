import { z } from "zod";
import { listOf, positiveCount, section, text, usd } from "../values.ts";

/** The dollar caps have no default here, because cost/ treats a cap that the owner set differently from its own. */
const dollarCap = usd.optional().meta({ unset: "built in" });

export const caps = section("Limits on spending.", {
  request: dollarCap.describe("USD for one request."),
  sprint: dollarCap.describe("USD for one sprint."),
  review: dollarCap.describe("USD for one review."),
  day: dollarCap.describe("USD for one day."),
  warn_at: listOf(z.number().positive().max(1))
    .default([0.8])
    .describe("Fractions of a cap at which a warning is given."),
  tokens: positiveCount.default(20_000_000).describe("Bounds work that no dollar cap can, in tokens."),
  hours: z.number().positive().max(336).default(4).describe("Bounds work that no dollar cap can, in hours."),
});

const rateCard = z
  .strictObject({
    input_per_million_usd: usd.optional().describe("Price of input tokens."),
    output_per_million_usd: usd.optional().describe("Price of output tokens."),
    cached_input_per_million_usd: usd.optional().describe("Price of input tokens read from the cache."),
    cache_write_per_million_usd: usd.optional().describe("Price of input tokens written to the cache."),
    per_invocation_usd: usd.optional().describe("A flat price, in place of the token prices."),
  })
  .transform(({ per_invocation_usd, ...perToken }, context) => {
    const { input_per_million_usd, output_per_million_usd } = perToken;
    if (per_invocation_usd !== undefined) {
      if (Object.keys(perToken).length === 0) return { per_invocation_usd };
    } else if (input_per_million_usd !== undefined && output_per_million_usd !== undefined) {
      return { ...perToken, input_per_million_usd, output_per_million_usd };
    }
    context.addIssue("must have both input_per_million_usd and output_per_million_usd, or per_invocation_usd alone");
    return z.NEVER;
  });

type TokenRates = Extract<z.output<typeof rateCard>, { input_per_million_usd: number }>;
/** The inferred union gives each member the other's keys as `undefined`, which would keep `in` from narrowing it. */
type RateCard = Omit<TokenRates, "per_invocation_usd"> | { per_invocation_usd: number };

export const telemetry = section("Measurement of model calls.", {
  enabled: z
    .boolean()
    .default(true)
    .describe("When off, the ledger keeps only what caps need: no tokens by kind, latency or tool names."),
  rate_cards: z
    .record(text, rateCard as z.ZodType<RateCard>)
    .default({})
    .describe("Your own prices, by model, such as `codex_cli/gpt-5.5` or `ollama/qwen3`."),
});
