import type { IncomingHttpHeaders } from "node:http";

/** Stands in for a model: says what it answers to one call. */
export type Script = (call: ScriptedCall) => Answer | Promise<Answer>;

export interface ScriptedCall {
  protocol: "anthropic" | "openai-responses" | "openai-chat" | "google";
  model: string;
  /** The values of the `x-tightship-step` and `x-tightship-work` headers. */
  step: string | undefined;
  work: string | undefined;
  /** Model turns since the last user text, so 0 opens a step. */
  turn: number;
  /** All text that was sent, tool definitions included. */
  readonly text: string;
  /** The tool results that follow the newest model turn. */
  lastResults: string[];
  tools: string[];
  headers: IncomingHttpHeaders;
  readonly body: unknown;
}

export interface Answer {
  text?: string;
  reasoning?: string;
  /** A custom tool, such as codex's `apply_patch`, takes a string. */
  tools?: { name: string; input: unknown }[];
  /** The wait before the response begins. */
  delayMs?: number;
  /** Pads the reasoning, or the text where there is none, to this much output, but never past the request's limit. */
  outputTokens?: number;
  fault?: Fault | "cut" | "hang";
}

export interface Fault {
  /** Where there is a `kind`, the provider's own status for it is sent instead. */
  status: number;
  /** Seconds. */
  retryAfter?: number;
  kind?: "quota" | "context";
}
