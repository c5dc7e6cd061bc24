import type { Entry, ModelResponse, Opening, ToolResult } from "./entries.ts";
import type { ToolCall } from "./reply.ts";

export interface Exchange {
  /** Counts the conversation's tool calls from 1. */
  number: number;
  call: ToolCall;
  result?: ToolResult;
}

export type Masking = "results" | "all";

/** One model call, and everything that answered it. */
export interface Turn {
  response: ModelResponse;
  exchanges: Exchange[];
  /** The next job's prompt. */
  followUp?: string;
  masked?: Masking;
}

/** What a journal's entries add up to. Its positions are indexes of `turns`. */
export interface Conversation {
  opening: Opening;
  job: string;
  turns: Turn[];
  exchanges: Exchange[];
  /** Stands for the turns before `liveFrom`. */
  summary?: string;
  liveFrom: number;
  wholeFrom: number;
  /** The first turn that counts towards the job's limits. */
  limitsFrom: number;
  /** The turns before this were in the last call's prompt just as they are now. */
  cachedUpTo: number;
  /** Whether the history has been rewritten since the last call. */
  compacted: boolean;
  /** The job's newest snapshot, and the turn that made it. */
  change?: { tree: string; turn: number };
}

export function startConversation(opening: Opening): Conversation {
  const positions = { liveFrom: 0, wholeFrom: 0, limitsFrom: 0, cachedUpTo: 0 };
  const change = opening.tree ? { tree: opening.tree, turn: 0 } : undefined;
  return { opening, job: opening.job, turns: [], exchanges: [], compacted: false, change, ...positions };
}

/** The journal's newest conversation. */
export function replay(entries: readonly Entry[]): Conversation | undefined {
  let conversation: Conversation | undefined;
  for (const entry of entries) {
    if (entry.api === "open") conversation = startConversation(entry);
    else if (conversation) applyEntry(conversation, entry);
  }
  return conversation;
}

/** A turn that changes is replaced, so that what is derived from a turn can be remembered by its identity. */
export function applyEntry(conversation: Conversation, entry: Exclude<Entry, Opening>): void {
  const { turns, exchanges } = conversation;
  const newest = turns.at(-1);
  switch (entry.api) {
    case "response": {
      const added = entry.parts
        .filter((part) => part.type === "tool-call")
        .map((call, index) => ({ number: exchanges.length + index + 1, call }));
      conversation.cachedUpTo = turns.length;
      conversation.compacted = false;
      exchanges.push(...added);
      turns.push({ response: entry, exchanges: added });
      return;
    }
    case "result": {
      const exchange = newest?.exchanges[entry.index];
      if (!newest || !exchange) return;
      exchange.result = entry;
      turns[turns.length - 1] = { ...newest };
      if (entry.tree) conversation.change = { tree: entry.tree, turn: turns.length - 1 };
      return;
    }
    case "follow_up":
      if (newest) turns[turns.length - 1] = { ...newest, followUp: entry.text };
      conversation.job = entry.job;
      conversation.limitsFrom = turns.length;
      conversation.change = undefined;
      return;
    case "mask": {
      const from = conversation.wholeFrom;
      if (entry.reasoning) turns.push(...turns.splice(from).map(withoutReasoning));
      for (const turn of turns.slice(from, -entry.keep)) {
        turns[conversation.wholeFrom++] = { ...turn, masked: entry.arguments ? "all" : "results" };
      }
      conversation.cachedUpTo = Math.min(conversation.cachedUpTo, from);
      conversation.compacted = true;
      return;
    }
    case "summary":
      conversation.summary = entry.text;
      conversation.liveFrom = conversation.wholeFrom = conversation.cachedUpTo = turns.length;
      conversation.compacted = true;
      return;
    case "stop":
      conversation.limitsFrom = turns.length;
      return;
  }
}

function withoutReasoning(turn: Turn): Turn {
  const parts = turn.response.parts.filter(({ type }) => type !== "reasoning");
  return { ...turn, response: { ...turn.response, parts, reasoningTokens: 0 } };
}

export function isAccepted({ call, result }: Exchange): boolean {
  return call.toolName === "submit" && result?.failed === false;
}
