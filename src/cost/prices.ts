import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Config } from "../config/schema.ts";
import { formatUsd } from "./caps.ts";
import type { Cli, ModelId } from "./model.ts";
import type { Rates } from "./usage.ts";

/** When the pinned release of the price list was published. The list itself carries no date. */
export const PRICE_LIST = { version: "0.1.13", date: "2026-10-15" };

export const CLI_PROVIDERS: Record<Cli, string> = { codex: "openai", claude: "anthropic", gemini: "google" };
const UNKNOWN_WINDOW = 128_000;

/** The key of `telemetry.rate_cards` that prices this model. */
function rateCardKey(model: ModelId): string {
  return model.backend === "api" ? model.id : `${model.backend}_cli/${model.name}`;
}

/** The flat price of one invocation, where the owner's rate card gives that instead of token rates. */
export function invocationPrice(model: ModelId, config: Config): number | undefined {
  const card = rateCard(model, config);
  return card && "per_invocation_usd" in card ? card.per_invocation_usd : undefined;
}

/** The rates of a call with this much input. Some models charge more for the whole call past a size of input. */
export type Tariff = (inputTokens: number) => Rates;

/** What a call is charged by. It is stored with its ledger row, so that a later change of prices leaves the bill alone. */
export type Price = Rates | { perInvocation: number };

/** A rate card wins over the price list. */
export function tariffOf(model: ModelId, config: Config): Tariff | undefined {
  const card = rateCard(model, config);
  if (!card) return listedTariff(listed(model)?.model_price);
  if (!("input_per_million_usd" in card)) return undefined;
  const input = card.input_per_million_usd;
  return () => ({
    input,
    output: card.output_per_million_usd,
    cacheRead: card.cached_input_per_million_usd ?? input,
    cacheWrite: card.cache_write_per_million_usd ?? (billsCacheWrites(model) ? input * 1.25 : input),
  });
}

export function ratesFor(model: ModelId, config: Config, inputTokens = 0): Rates | undefined {
  return tariffOf(model, config)?.(inputTokens);
}

/** By name as well as by provider, since a gateway passes the premium on. */
function billsCacheWrites(model: ModelId): boolean {
  const gpt = Number(/gpt-(\d+(\.\d+)?)/i.exec(model.name)?.[1]);
  return providerOf(model) === "anthropic" || /claude/i.test(model.name) || gpt >= 5.6;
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

function listedTariff(price: ModelPrice | undefined): Tariff | undefined {
  const { input_mtok: input, output_mtok: output, cache_read_mtok, cache_write_mtok } = price ?? {};
  if (input === undefined || output === undefined) return undefined;
  return (inputTokens) => {
    const rate = (value: typeof input) =>
      typeof value === "number"
        ? value
        : (value.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? value.base);
    return {
      input: rate(input),
      output: rate(output),
      cacheRead: rate(cache_read_mtok ?? input),
      cacheWrite: rate(cache_write_mtok ?? input),
    };
  };
}

/** Why a cap that the owner set cannot be kept on this model, with the rate card to add. */
export function unpricedProblem(model: ModelId, capUsd: number): string {
  return (
    `${model.id} has no known price, so a cap of ${formatUsd(capUsd)} could not be kept. Add its rates to team_runtime.yaml:\n` +
    `telemetry:\n  rate_cards:\n    ${JSON.stringify(rateCardKey(model))}: {input_per_million_usd: PRICE, output_per_million_usd: PRICE}`
  );
}
