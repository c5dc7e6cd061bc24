import { z } from "zod";
import { JobError } from "../../workflow/failure.ts";
import type { Endpoint } from "./providers.ts";

/** The fields that the SDK's errors and the providers' error events have between them. */
const errorSchema = z
  .object({
    message: z.string().catch(""),
    statusCode: z.number().optional().catch(undefined),
    code: z.unknown().optional(),
    type: z.unknown().optional(),
    responseBody: z.string().catch(""),
    responseHeaders: z.record(z.string(), z.string()).catch({}),
  })
  .catch(({ value }) => ({ message: String(value), statusCode: undefined, responseBody: "", responseHeaders: {} }));

// Statuses do not tell these apart: a spent quota is a 429 at OpenAI and a 400 at Anthropic, as is a bad key at Google.
const TOO_LONG =
  /context_length_exceeded|request_too_large|prompt (is )?too long|maximum context length|exceeds? (the )?(available )?context|exceeds the maximum number of tokens/i;
const NO_QUOTA =
  /insufficient_quota|billing_(error|hard_limit|not_active)|credit balance is too low|API usage limits|"quotaId":\s*"[^"]*PerDay|limit: 0\b/i;
const BAD_KEY = /API_KEY_INVALID|API key not valid|invalid_api_key|authentication_error/i;

/** Whether the server answered with an error instead of a response. */
export function isRefusal(error: unknown): boolean {
  return (errorSchema.parse(error).statusCode ?? 0) >= 300;
}

/** The SDK's error is not kept as the cause, since it holds the request, and a server may quote the key. */
export function callFailure(error: unknown, { model, endpoint }: { model: string; endpoint: Endpoint }): JobError {
  const { message, statusCode: status = 0, code, type, responseBody, responseHeaders } = errorSchema.parse(error);
  const details = `${message} ${code} ${type} ${responseBody}`;
  const { key } = endpoint;
  const words = (key ? message.replaceAll(key.value, "[key]") : message)
    .replace(/\b(sk-|AIza)[\w*.-]{8,}/g, "[key]")
    .replace(/\s+/g, " ")
    .slice(0, 400)
    .replace(/[. ]+$/, "");
  const said = `(${[status >= 300 ? status : "", words || code].filter(Boolean).join(": ")})`;
  const host = new URL(endpoint.baseUrl).host;

  if (status === 402 || NO_QUOTA.test(details)) {
    return new JobError(
      "quota",
      `The credit or quota for ${model} is used up ${said}. Add credit, or wait for it to renew.`,
    );
  }
  if (status === 401 || status === 403 || BAD_KEY.test(details)) {
    const fix = key ? `Check ${key.variable}.` : "Name its key's variable in the provider's api_key_env.";
    return new JobError("auth", `${host} refused the key for ${model} ${said}. ${fix}`);
  }
  if (status === 413 || TOO_LONG.test(details)) {
    return new JobError(
      "context",
      `The prompt is too long for ${model} ${said}. Split the work, or use a model with a larger window.`,
    );
  }
  if (status >= 300 && status < 500 && ![408, 409, 429].includes(status)) {
    return new JobError(
      "rejected",
      `${host} refused the call to ${model} ${said}. Check the model's name and the base URL.`,
    );
  }
  return new JobError("outage", `The call to ${model} at ${host} failed ${said}.`, {
    retryAfterMs: retryAfterMs(responseHeaders, responseBody),
  });
}

function retryAfterMs(headers: Record<string, string>, body: string): number | undefined {
  const after = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "";
  return [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
}
