import { z } from "zod";
import { JobError } from "../../workflow/failure.ts";
import { quotable, waitIn } from "../error-words.ts";
import type { Endpoint } from "./providers.ts";

/** The fields that the SDK's errors and the providers' error events have between them. */
const errorSchema = z.preprocess(
  (error) => (typeof error === "object" && error !== null ? error : { message: String(error) }),
  z
    .object({
      message: z.string().catch(""),
      statusCode: z.number().optional().catch(undefined),
      code: z.unknown().optional(),
      type: z.unknown().optional(),
      metadata: z.unknown().optional(),
      data: z.unknown().optional(),
      responseBody: z.string().catch(""),
      responseHeaders: z.record(z.string(), z.string()).catch({}),
    })
    .transform(({ statusCode, data, metadata = data, responseBody, responseHeaders, ...error }) => ({
      ...error,
      // Inside a stream, whose own status is 200, compatible servers give the status as the error's code.
      status: statusCode ?? (/^[45]\d\d$/.test(String(error.code)) ? Number(error.code) : 0),
      body: responseBody || (metadata ? JSON.stringify(metadata) : ""),
      headers: responseHeaders,
    })),
);

// Statuses do not tell these apart: a spent quota can be a 400, 402 or 429, and Google's bad key is a 400.
const NO_QUOTA =
  /insufficient_quota|billing_(error|hard_limit|not_active)|credit.balance.(is too low|exhausted)|credits are depleted|spend(ing)?.(limit|cap)|API usage limits|usage_limit_exceeded|free-models-per-day|"quotaId":\s*"[^"]*PerDay|limit: 0\b/i;
const BAD_KEY = /API_KEY_INVALID|API key not valid|invalid_api_key|authentication_error/i;
const FLAGGED = /invalid_prompt|(bio|cyber|content)_policy|content_filter|flagged/i;
/** One call is larger than the account's tokens for a minute, so no wait lets it through. */
const OVER_RATE = /Request too large for .*per min/i;
const TOO_LONG =
  /context_length_exceeded|request_too_large|(prompt|input) (is )?too long|maximum (context|prompt) length|(exceeds?|greater than) (the )?(available )?context|exceeds the maximum number of tokens|reduce the length of the messages|exceeded model token limit/i;
const OUTPUT_LIMIT = /max_(output_|completion_)?tokens|maxOutputTokens/i;
/** The SDK has no message for a body of a shape that it does not know, and OpenRouter's says nothing. */
const NO_WORDS = /^(Provider returned error)?$/;

/** The HTTP status of the server's answer, or the one that its error event stands for. Without either, 0. */
export function statusOf(error: unknown): number {
  return errorSchema.parse(error).status;
}

/** The SDK's error is not kept as the cause, since it holds the request, and a server may quote the key. */
export function callFailure(error: unknown, { model, endpoint }: { model: string; endpoint: Endpoint }): JobError {
  const { message, status, code, type, body, headers } = errorSchema.parse(error);
  const details = `${message} ${code} ${type} ${body}`;
  const { key } = endpoint;
  const told = NO_WORDS.test(message) && /^\s*[^\s<]/.test(body) ? body : message;
  const words = quotable(told, key ? [key.value] : []).slice(0, 400);
  const said = `(${[status >= 300 ? status : "", words || code].filter(Boolean).join(": ")})`;
  const host = new URL(endpoint.baseUrl).host;
  // Gemini gives its wait in the body, and so does OpenAI inside a stream.
  const retryAfterMs = waitInHeaders(headers) ?? waitIn(details);

  // With a wait, OpenRouter's 402 is about the credit that calls in flight hold.
  if (status === 402 ? !headers["retry-after"] : NO_QUOTA.test(details)) {
    const fix = "Add credit or raise the account's limit, or wait for it to renew.";
    return new JobError("quota", `The credit or quota for ${model} is used up ${said}. ${fix}`);
  }
  if (FLAGGED.test(details)) return declined(model, said);
  if (status === 401 || status === 403 || BAD_KEY.test(details)) {
    const fix = key ? `Check ${key.variable}.` : "Name its key's variable in the provider's api_key_env.";
    return new JobError("auth", `${host} refused the key for ${model} ${said}. ${fix}`);
  }
  if (OVER_RATE.test(message)) {
    const fix = "Raise that limit, lower limits.output_tokens, or use another model.";
    return new JobError("context", `One call is over your account's rate limit for ${model} ${said}. ${fix}`);
  }
  if (status === 413 || TOO_LONG.test(details)) {
    const fix = "Split the work, or use a model with a larger window.";
    return new JobError("context", `The prompt is too long for ${model} ${said}. ${fix}`);
  }
  if (status >= 300 && status < 500 && ![402, 408, 409, 429].includes(status)) {
    const fix = OUTPUT_LIMIT.test(words) ? "Lower limits.output_tokens." : "Check the model's name and the base URL.";
    return new JobError("rejected", `${host} refused the call to ${model} ${said}. ${fix}`);
  }
  return new JobError("outage", `The call to ${model} at ${host} failed ${said}.`, { retryAfterMs });
}

export function declined(model: string, said: string): JobError {
  return new JobError("rejected", `${model} declined to answer ${said}. Reword the request, or use another model.`);
}

function waitInHeaders(headers: Record<string, string>): number | undefined {
  const after = headers["retry-after"] ?? "";
  return [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
}
