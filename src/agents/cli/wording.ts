import type { FailureCause } from "../../workflow/failure.ts";
import { waitIn } from "../error-words.ts";

// The CLIs pass on little of a provider's error but its words, so those are all that there is to go by.
const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

const QUOTA = anyOf(
  /(?<!not your )usage limit|(hit|reached) your [\w '.-]*limit|(weekly|daily|session) (limit|quota)|spend (cap|limit)/,
  /out of (extra )?(usage|credits)|usage (credit|allocation)|extra usage|credit balance|upgrade to Plus/,
  /insufficient_quota|check your plan and billing|exhausted your capacity/,
);
const AUTH = anyOf(
  /not logged in|\/login|(log|sign) in again|refresh token|authenticat|authorization is required|unauthorized/,
  /API.key.(not valid|invalid)|invalid.api.key|missing environment variable|organization has (been )?disabled/,
);
const CONTEXT = /context.(window|length)|(prompt|request) (is )?too (long|large)|exceeds the maximum (number|length)/i;
const BUSY = /rate.limit|limiting requests|too many requests|overloaded|high demand|capacity|server.error/i;
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection (refused|failed)|error sending request|fetch failed/i;
/** Of a 400, codex shows the body and nothing else. */
const REJECTED = /invalid_request_error|model.*(not found|does not exist|not supported)|^\s*\{\s*"(detail|error)"/i;
const DECLINED = /safeguards flagged|flagged (for|as)|usage policy|response was blocked|content_filter/i;

/** Google calls its limit per minute a quota too, and only the wait tells the two apart. */
const SHORT_WAIT_MS = 5 * 60_000;

export interface Reading {
  /** `declined`: the call ran, and the model or a filter would not answer. */
  cause: Extract<FailureCause, "quota" | "auth" | "context" | "outage" | "rejected"> | "declined" | undefined;
  waitMs: number | undefined;
}

/** What the words of an error mean. `status` is 0 where the CLI gave none. With no cause, the call broke off. */
export function readError(text: string, status: number): Reading {
  const waitMs = waitIn(text);
  const passes = waitMs !== undefined && waitMs <= SHORT_WAIT_MS;
  return { cause: causeOf(text, status, passes), waitMs: waitMs || undefined };
}

function causeOf(text: string, status: number, passes: boolean): Reading["cause"] {
  if (status === 402 || QUOTA.test(text)) return passes ? "outage" : "quota";
  if (DECLINED.test(text)) return "declined";
  if (status === 401 || status === 403 || (status < 500 && AUTH.test(text))) return "auth";
  if (status === 413 || CONTEXT.test(text)) return "context";
  if (status >= 500 || [408, 409, 429].includes(status) || BUSY.test(text) || UNREACHABLE.test(text)) return "outage";
  return status > 0 || REJECTED.test(text) ? "rejected" : undefined;
}
