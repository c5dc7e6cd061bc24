import { exactly, type Size, sizeOf, totalSize } from "../../context/tokens.ts";
import type { Conversation, Masking, Turn } from "./conversation.ts";
import { closingText, openingTexts, shownArguments, shownResult } from "./messages.ts";
import { textOf } from "./reply.ts";

/** The role markers and ids that a provider puts around a turn, and around each tool call with its result. */
const FRAME: Size = { likely: 10, most: 80 };

const sizes = new WeakMap<Turn, Map<Masking | undefined, Size>>();

/** The size of a turn as it is, or as it would be with `masked`. */
export function turnSize(turn: Turn, masked = turn.masked): Size {
  return sizes
    .getOrInsertComputed(turn, () => new Map())
    .getOrInsertComputed(masked, () => measure({ ...turn, masked }));
}

function measure(turn: Turn): Size {
  const { parts, reasoningTokens } = turn.response;
  return totalSize([
    FRAME,
    exactly(reasoningTokens),
    sizeOf(textOf(parts) + (closingText(turn) ?? "")),
    ...turn.exchanges.flatMap((exchange) => [
      FRAME,
      sizeOf(exchange.call.toolName + JSON.stringify(shownArguments(exchange, turn))),
      resultSize(shownResult(exchange, turn)),
    ]),
  ]);
}

/** Gemini takes a result as a JSON string, as OpenAI does a failed one, and its escapes count. */
function resultSize(text: string): Size {
  const { likely, most } = sizeOf(text);
  return { likely, most: most + JSON.stringify(text).length - text.length };
}

export function historySize({ turns, liveFrom }: Conversation): Size {
  return totalSize(turns.slice(liveFrom).map((turn) => turnSize(turn)));
}

/** The next call's prompt. Where the provider has counted the last one, only what has been added is estimated. */
export function promptSize(conversation: Conversation, tools: Size): Size {
  const newest = conversation.turns.at(-1);
  const counted = conversation.compacted ? undefined : newest?.response.inputTokens;
  if (newest && counted !== undefined) return totalSize([exactly(counted), turnSize(newest)]);
  const texts = [conversation.opening.system, ...openingTexts(conversation)];
  return totalSize([tools, ...texts.map(sizeOf), historySize(conversation)]);
}
