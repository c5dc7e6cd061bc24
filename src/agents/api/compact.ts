import { type History, maskableTokens, windowRemedy } from "../../context/compaction.ts";
import { ratesFor } from "../../cost/prices.ts";
import type { Conversation } from "./conversation.ts";
import { historySize, promptSize, turnSize } from "./prompt-size.ts";
import { record, type Step } from "./step.ts";
import { summarize } from "./summarize.ts";

/** A local model has no price, but takes about this much longer over a prefix that it has not cached. */
const UNPRICED = { cacheRead: 0.1, cacheWrite: 1 };

export function cacheExpired({ now, client }: Step, { turns }: Conversation): boolean {
  return now() - (turns.at(-1)?.response.at ?? 0) > client.dialect.cacheLifeMs;
}

export function maskableHistory(step: Step, conversation: Conversation): History {
  const { config } = step.host;
  const { enabled, keep_calls, mask_arguments } = config.compaction;
  const rates = ratesFor(step.task.model, config);
  const uncached = !config.prompt_cache && step.client.dialect.breakpoint !== undefined;
  return {
    turns: conversation.turns.slice(enabled ? conversation.wholeFrom : conversation.turns.length).map((turn) => ({
      whole: turnSize(turn).likely,
      masked: turnSize(turn, mask_arguments ? "all" : "results").likely,
    })),
    keep: keep_calls,
    cold: uncached || cacheExpired(step, conversation),
    rates: rates?.input ? rates : UNPRICED,
  };
}

/** Masks when it pays, and makes room near the window. */
export async function compact(step: Step, conversation: Conversation): Promise<void> {
  const history = maskableHistory(step, conversation);
  const maskable = maskableTokens(history);
  const remedy = windowRemedy({
    prompt: promptSize(conversation, step.definitionsSize).likely,
    history: historySize(conversation).likely,
    maskable,
    room: step.client.window - step.client.outputLimit,
  });
  if (remedy === "summarize") return summarize(step, conversation, { refused: false });
  if (maskable > 0 && (remedy === "mask" || step.shouldMask(history))) {
    await record(step, conversation, {
      api: "mask",
      keep: history.keep,
      arguments: step.host.config.compaction.mask_arguments,
      reasoning: step.client.dialect.bindsReasoning ?? false,
    });
    step.host.report({ type: "compacted", how: "masked", tokens: maskable });
  }
}
