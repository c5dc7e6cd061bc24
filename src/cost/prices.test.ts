import { readFileSync } from "node:fs";
import { calcPrice } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { configSchema } from "../config/schema.ts";
import { chooseModel, summarizerFor } from "./choose-model.ts";
import { FAMILIES } from "./families.ts";
import { parseModelId } from "./model.ts";
import { PRICE_LIST, ratesFor } from "./prices.ts";
import { worstCase } from "./reservation.ts";
import { costOf, NO_USAGE } from "./usage.ts";

const config = configSchema.parse({});
const models = Object.values(FAMILIES).flatMap(Object.values).map(parseModelId);

test("the price list's date is that of the release that is pinned and installed", () => {
  const installed = JSON.parse(readFileSync("node_modules/@pydantic/genai-prices/package.json", "utf8")).version;
  expect([manifest.dependencies["@pydantic/genai-prices"], installed]).toEqual([
    PRICE_LIST.version,
    PRICE_LIST.version,
  ]);
});

test("every model of every family has a price", () => {
  expect(models.filter((model) => !(ratesFor(model, config)?.output > 0))).toEqual([]);
});

test.each(models.filter((model) => model.backend === "api"))(
  "$id costs what the price list says on either side of its tiers, and never more than its reservation",
  (model) => {
    for (const size of [1_000, 100_000, 100_001, 200_000, 200_001, 272_000, 272_001]) {
      const usage = { ...NO_USAGE, cacheWrite: size - 500, cacheRead: 300, input: 200, output: 2_000 };
      const listed = {
        input_tokens: size,
        cache_write_tokens: size - 500,
        cache_read_tokens: 300,
        output_tokens: 2_000,
      };
      const { total_price } = calcPrice(listed, model.name, { providerId: model.provider });
      const rates = ratesFor(model, config, size);
      expect(costOf(usage, rates)).toBeCloseTo(total_price, 9);
      const { inputPrice, outputPrice } = worstCase(rates, size);
      expect(inputPrice + outputPrice * 2_000).toBeGreaterThanOrEqual(total_price);
    }
  },
);

test.each([
  ["anthropic/claude-sonnet-5-5", "anthropic/claude-sonnet-5-5", 5],
  ["openrouter/anthropic/claude-opus-5.5", "openrouter/anthropic/claude-opus-5.5", 5],
  ["openai/gpt-5.6", "openai/gpt-5.6", 5],
  ["gpt-6-astra", "codex_cli/gpt-6-astra", 5],
  ["gpt-5.5", "codex_cli/gpt-5.5", 4],
  ["google/gemini-3.8-flash", "google/gemini-3.8-flash", 4],
])("a rate card for %s wins over the list, and has the provider's premium on cache writes", (id, key, cacheWrite) => {
  const rate_cards = { [key]: { input_per_million_usd: 4, output_per_million_usd: 7 } };
  const rates = ratesFor(parseModelId(id), configSchema.parse({ telemetry: { rate_cards } }));
  expect(rates).toEqual({ input: 4, output: 7, cacheRead: 4, cacheWrite });
});

test("a provider that only resembles a listed one does not get its prices", () => {
  expect(ratesFor(parseModelId("my-openai-proxy/gpt-5.5"), config)).toBeUndefined();
});

test("a summary never moves from a priced model to an unpriced one", () => {
  const summarizer = (trivial) => {
    const lineup = { config: configSchema.parse({ models: { mid: FAMILIES.openai.mid, trivial } }), stance: "frugal" };
    return summarizerFor(lineup, chooseModel(lineup, { seat: "developer" })).id;
  };
  expect([FAMILIES.openai.trivial, "openai/unheard-of"].map(summarizer)).toEqual([
    FAMILIES.openai.trivial,
    FAMILIES.openai.mid,
  ]);
});
