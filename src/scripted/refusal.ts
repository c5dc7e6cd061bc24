import type { Fault } from "./script.ts";

interface Reason {
  status: number;
  retryAfter?: number;
  kind?: Fault["kind"] | "no_key";
  /** Without one, the protocol uses its provider's words for the status or kind. */
  message?: string;
  /** OpenAI's `error.code`. */
  code?: string;
  /** The sizes behind a context overflow. */
  tokens?: number;
  window?: number;
}

/** A call that is rejected before the model runs, and so costs nothing. */
export class Refusal extends Error {
  readonly reason: Reason;

  constructor(reason: Reason) {
    super(reason.message ?? `HTTP ${reason.status}${reason.kind ? ` (${reason.kind})` : ""}`);
    this.reason = reason;
  }
}

export function invalid(message: string, code?: string): Refusal {
  return new Refusal({ status: 400, message, code });
}

export function requireKey(...candidates: unknown[]): void {
  const present = candidates.some((key) => typeof key === "string" && !/^(Bearer)?\s*$/.test(key));
  if (!present) throw new Refusal({ status: 401, kind: "no_key" });
}

export function retryAfterHeader({ reason }: Refusal): Record<string, string> {
  return reason.retryAfter === undefined ? {} : { "retry-after": String(reason.retryAfter) };
}
