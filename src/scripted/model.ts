import { setTimeout as sleep } from "node:timers/promises";
import type { Rates } from "../cost/usage.ts";
import { messageOf } from "../errors.ts";
import { type Biller, loadBiller } from "./bill.ts";
import type { LoggedCall } from "./call-log.ts";
import { type Output, produce } from "./output.ts";
import { createPrefixCache } from "./prefix-cache.ts";
import type { Exchange, Reply } from "./protocol.ts";
import { invalid, Refusal } from "./refusal.ts";
import type { Answer, Script, ScriptedCall } from "./script.ts";
import { loadTokenizer, type Tokenizer } from "./tokenizer.ts";

export interface ModelOptions {
  script: Script;
  /** Prices for the bill. Where it gives none, they come from genai-prices. */
  rates?: (model: string) => Rates | undefined;
  /** The cache's clock, in milliseconds. */
  now?: () => number;
  /** A prompt of more tokens is refused. */
  contextWindow?: number;
}

const NOTHING: Output = { parts: [], stop: "broken", output: 0, reasoning: 0 };

/** All that lies behind the wire and is the same for every provider: the script, the cache and the meter. */
export function createModel({ script, rates, now = Date.now, contextWindow }: ModelOptions) {
  const cache = createPrefixCache(now);
  let loading: Promise<[Tokenizer, Biller]> | undefined;

  async function admit(exchange: Exchange) {
    const blocks = exchange.accept();
    loading ??= Promise.all([loadTokenizer(), loadBiller(rates)]);
    const [tokenizer, bill] = await loading;
    return { blocks, tokenizer, bill, tokens: blocks.reduce((sum, { text }) => sum + tokenizer.count(text), 0) };
  }

  /** Resolves when the response begins, with `call` already billed. `gone` fires when the client hangs up. */
  async function run(exchange: Exchange, call: LoggedCall, gone: AbortSignal): Promise<Reply & Pick<Answer, "fault">> {
    const { blocks, tokenizer, bill, tokens } = await admit(exchange);
    const overflow = { tokens, window: contextWindow ?? tokens - 1 };
    if (tokens > (contextWindow ?? Infinity)) throw new Refusal({ status: 400, kind: "context", ...overflow });
    const { cacheRead, cacheWrite, hourWrite, commit } = cache(blocks, exchange.cache, tokenizer);

    const answer = await ask(script, call);
    if (answer.delayMs) await sleep(answer.delayMs, undefined, { signal: gone }).catch(() => {});
    if (typeof answer.fault === "object") throw new Refusal({ ...answer.fault, ...overflow });

    const limit = exchange.maxOutputTokens ?? Infinity;
    const { parts, stop, output, reasoning } = gone.aborted ? NOTHING : produce(answer, limit, tokenizer);
    const usage = { input: tokens - cacheRead - cacheWrite, cacheRead, cacheWrite, output, reasoning };
    const reply = { parts, stop, usage, hourWrite, fault: answer.fault };
    commit();
    call.usage = usage;
    call.usd = bill(call, reply);
    return reply;
  }

  return { run, count: async (exchange: Exchange) => (await admit(exchange)).tokens };
}

async function ask(script: Script, call: ScriptedCall): Promise<Answer> {
  try {
    const answer = await script(call);
    if (!answer) throw new Error(`it has no answer for turn ${call.turn} of the step ${call.step}`);
    return answer;
  } catch (error) {
    throw invalid(`The script failed: ${messageOf(error)}`);
  }
}
