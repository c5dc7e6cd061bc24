import type { Conversation } from "./conversation.ts";
import { openingTexts, turnMessages, userMessage } from "./messages.ts";
import type { Message, ProviderOptions } from "./sdk.ts";

const MOST_BREAKPOINTS = 4;

interface CacheLayout {
  breakpoint: ProviderOptions;
  hasSibling: boolean;
  /** Whether this step is expected to make another call. */
  goesOn: boolean;
}

export function promptMessages(conversation: Conversation, layout: CacheLayout | undefined): Message[] {
  const { opening, turns, liveFrom } = conversation;
  const system: Message[] = opening.system.trim() ? [{ role: "system", content: opening.system }] : [];
  const groups = [[...system, userMessage(...openingTexts(conversation))], ...turns.slice(liveFrom).map(turnMessages)];
  const messages = groups.flat();
  if (!layout) return messages;

  const endOf = (turn: number) => ({ message: groups.slice(0, turn - liveFrom + 1).flat().length - 1, part: -1 });
  const afterSystem = system.map(() => ({ message: 0, part: -1 }));
  const afterShared = opening.shared.trim() ? [{ message: system.length, part: 0 }] : afterSystem;
  const wanted = layout.goesOn
    ? [
        endOf(turns.length),
        // A breakpoint looks back only 20 blocks, so the prefix that the last call left is named outright.
        endOf(conversation.cachedUpTo),
        // The next masking starts here, and everything before it is then still cached.
        endOf(conversation.wholeFrom),
        ...afterShared,
        ...afterSystem,
      ]
    : layout.hasSibling
      ? afterShared
      : [];
  const places = new Map(wanted.map((place) => [`${place.message} ${place.part}`, place]));
  for (const { message, part } of [...places.values()].slice(0, MOST_BREAKPOINTS)) {
    const unmarked = messages[message];
    if (unmarked) messages[message] = withBreakpoint(unmarked, part, layout.breakpoint);
  }
  return messages;
}

function withBreakpoint(message: Message, at: number, providerOptions: ProviderOptions): Message {
  const marked = structuredClone(message);
  const target = marked.role === "system" ? marked : marked.content.at(at);
  if (target) target.providerOptions = providerOptions;
  return marked;
}
