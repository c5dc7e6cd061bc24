import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Config } from "../config/schema.ts";
import type { Cli, ModelId } from "./model.ts";
import type { Rates } from "./usage.ts";

/** When the pinned release of the price list was published. The list itself carries no date. */
export const PRICE_LIST = { version: "0.1.13", date: "2026-10-15" };

const CLI_PROVIDERS: Record<Cli, string> = { codex: "openai", claude: "anthropic", gemini: "google" };
const UNKNOWN_WINDOW = 128_000;

/** The key of `telemetry.rate_cards` that prices this model. */
export function rateCardKey(model: ModelId): string {
  return model.backend === "api" ? model.id : `${model.backend}_cli/${model.name}`;
}

/** The flat price of one invocation, where the owner's rate card gives that instead of token rates. */
export function invocationPrice(model: ModelId, config: Config): number | undefined {
  const card = rateCard(model, config);
  return card && "per_invocation_usd" in card ? card.per_invocation_usd : undefined;
}

/** A rate card wins over the price list. Some models charge more for the whole call past a size of input. */
export function ratesFor(model: ModelId, config: Config, inputTokens = 0): Rates | undefined {
  const card = rateCard(model, config);
  if (!card) return listedRates(listed(model)?.model_price, inputTokens);
  if (!("input_per_million_usd" in card)) return undefined;
  const input = card.input_per_million_usd;
  const provider = providerOf(model);
  return {
    input,
    output: card.output_per_million_usd,
    cacheRead: card.cached_input_per_million_usd ?? input,
    cacheWrite: card.cache_write_per_million_usd ?? (provider === "anthropic" ? input * 1.25 : input),
  };
}

export function isPriced(model: ModelId, config: Config): boolean {
  return ratesFor(model, config) !== undefined || invocationPrice(model, config) !== undefined;
}

export function contextWindow(model: ModelId, config: Config): number {
  return config.providers[providerOf(model)]?.context_window ?? listed(model)?.model.context_window ?? UNKNOWN_WINDOW;
}

function providerOf(model: ModelId): string {
  return model.backend === "api" ? model.provider : CLI_PROVIDERS[model.backend];
}

function rateCard(model: ModelId, config: Config) {
  const cards = config.telemetry.rate_cards;
  return cards[rateCardKey(model)] ?? cards[model.id];
}

function listed(model: ModelId) {
  const providerId = providerOf(model);
  const price = calcPrice({}, model.name, { providerId });
  // The list also matches providers by part of their name, and `my-openai-proxy` need not charge OpenAI's prices.
  return price?.provider.id === providerId ? price : undefined;
}

function listedRates(price: ModelPrice | undefined, inputTokens: number): Rates | undefined {
  const rate = (key: string) => {
    const value = price?.[key];
    if (typeof value !== "object") return value;
    return value.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? value.base;
  };
  const input = rate("input_mtok");
  const output = rate("output_mtok");
  if (input === undefined || output === undefined) return undefined;
  return { input, output, cacheRead: rate("cache_read_mtok") ?? input, cacheWrite: rate("cache_write_mtok") ?? input };
}
