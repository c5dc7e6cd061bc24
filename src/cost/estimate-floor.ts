import type { Config } from "../config/schema.ts";
import type { OutlinedStep } from "./estimate-outline.ts";
import type { Model } from "./model.ts";
import { contextWindow, invocationPrice, ratesFor } from "./prices.ts";
import { sum } from "./projection.ts";
import { MIN_OUTPUT_TOKENS, worstCase } from "./reservation.ts";

/** No prompt is shorter, and no `submit`. */
const LEAST = { input: 300, output: 10 };
/** A provider's tokenizer may pack text this much tighter than our count. */
const TIGHTEST = 0.5;

/**
 * The low estimate: no lower cap can see the work through. It refuses work, so it rests on no assumption and no past
 * run: only the steps that are certain, each done in one call that reads all it can from the cache.
 */
export function lowEstimate(steps: readonly (OutlinedStep & { model: Model })[], config: Config): number {
  const written = new Set<string>();
  const needs = steps.flatMap(({ model, certain, siblings }) => {
    if (!certain) return [];
    const flat = invocationPrice(model, config);
    const rates = ratesFor(model, config);
    if (!rates) return { paid: flat ?? 0, held: 0 };
    const entry = `${model.id} ${siblings}`;
    const fresh = certain.uncached && !written.has(entry);
    written.add(entry);
    const rate = Math.min(rates.input, rates.cacheWrite, fresh ? rates.input : rates.cacheRead);
    const paid = ((LEAST.input + certain.tokens * TIGHTEST) * rate + LEAST.output * rates.output) / 1e6;
    // The API loop makes no call that it cannot reserve.
    const { inputPrice, outputPrice } = worstCase(rates, LEAST.input + certain.tokens);
    const output = Math.min(
      certain.maxOutputTokens ?? config.limits.output_tokens ?? MIN_OUTPUT_TOKENS,
      MIN_OUTPUT_TOKENS,
      contextWindow(model, config) / 4,
    );
    return { paid, held: model.backend === "api" ? inputPrice + outputPrice * output : 0 };
  });
  return needs.reduce((most, { held }) => Math.max(most, held), sum(needs.map(({ paid }) => paid)));
}
