import type { IncomingHttpHeaders } from "node:http";
import type { Usage } from "../cost/usage.ts";
import type { Refusal } from "./refusal.ts";
import type { ScriptedCall } from "./script.ts";

/** Translates one provider's wire format to and from the neutral form below. */
export interface Protocol {
  name: ScriptedCall["protocol"];
  /** The paths that it serves. */
  route: RegExp;
  /** Throws only where the body cannot be read at all. What the provider would refuse is left to `accept`. */
  read(body: unknown, request: { url: URL; headers: IncomingHttpHeaders }): Exchange;
  error(refusal: Refusal): { status: number; body: unknown; headers?: Record<string, string> };
}

/** One request, and the ways to answer it. */
export interface Exchange {
  model: string;
  /** The prompt in the order of the cache: tools, system, messages. */
  blocks: Block[];
  tools: string[];
  maxOutputTokens: number | undefined;
  streams: boolean;
  cache: CachePolicy;
  /** Throws the provider's `Refusal`, or returns the blocks that reach the model. */
  accept(): Block[];
  /** Set where the request asks only for the size of its prompt. */
  count?: (tokens: number) => unknown;
  whole(reply: Reply): unknown;
  events(reply: Reply): Iterable<ServerEvent>;
}

export interface Block {
  role: "system" | "user" | "model";
  kind: "tool" | "text" | "reasoning" | "call" | "result" | "other";
  /** What is counted and billed. */
  text: string;
  /** Where it stands in the request, in the words of the provider's errors. */
  path: string;
  /** Pairs a call with its result. It is part of the cached prefix, but is not billed. */
  id?: string | undefined;
  signature?: string | undefined;
  /** Makes the block a cache breakpoint, whose entry lives this long. */
  cacheMs?: number | undefined;
}

export type CachePolicy = {
  /** Requests share entries only where this is equal. */
  scope: unknown[];
  minimum: number;
} /** Entries are written at the blocks that have `cacheMs`, and found only at those in `lookups`. */ & (
  | { mode: "breakpoints"; lookups: Set<Block> }
  /** Any prefix can hit, in multiples of `step` tokens, and writing is free. */
  | { mode: "automatic"; step: number; lifeMs: number }
);

export type Part =
  | { kind: "reasoning" | "text"; text: string }
  /** `text` is the input as JSON, or as it is where it was a string. A call that is not `whole` was cut off. */
  | { kind: "call"; name: string; text: string; whole: boolean };

export interface Reply {
  parts: Part[];
  /** A `broken` stream stops inside its only part, with no closing event. */
  stop: "end" | "calls" | "limit" | "broken";
  usage: Usage;
  /** The part of `usage.cacheWrite` that lives for an hour, at a higher price. */
  hourWrite: number;
}

export interface ServerEvent {
  event?: string;
  data: unknown;
}

/** An event that is named after its type, as Anthropic and OpenAI's Responses send them. */
export function typedEvent(type: string, fields: object = {}): ServerEvent {
  return { event: type, data: { type, ...fields } };
}
