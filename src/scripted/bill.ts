import type { Rates } from "../cost/usage.ts";
import type { Reply } from "./protocol.ts";
import type { ScriptedCall } from "./script.ts";

const PROVIDERS = { anthropic: "anthropic", "openai-responses": "openai", "openai-chat": undefined, google: "google" };
/** Anthropic's price for a cache entry that lives an hour, as a multiple of the input price. */
const HOUR_WRITE_FACTOR = 2;

export type Biller = (call: ScriptedCall, reply: Reply) => number;

/** Prices calls in USD with none of the ledger's code, so that the two can be compared. An unknown model is free. */
export async function loadBiller(ratesOf?: (model: string) => Rates | undefined): Promise<Biller> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return ({ model, protocol }, { usage, hourWrite }) => {
    const rates = ratesOf?.(model);
    if (rates) {
      const lines: [tokens: number, perMillion: number][] = [
        [usage.input + hourWrite * HOUR_WRITE_FACTOR, rates.input],
        [usage.cacheWrite - hourWrite, rates.cacheWrite],
        [usage.cacheRead, rates.cacheRead],
        [usage.output, rates.output],
      ];
      return lines.reduce((usd, [tokens, perMillion]) => usd + (tokens / 1_000_000) * perMillion, 0);
    }
    const tokens = {
      input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
      cache_read_tokens: usage.cacheRead,
      cache_write_tokens: usage.cacheWrite,
      cache_write_1h_tokens: hourWrite,
      output_tokens: usage.output,
    };
    return calcPrice(tokens, model, { providerId: PROVIDERS[protocol] })?.total_price ?? 0;
  };
}
