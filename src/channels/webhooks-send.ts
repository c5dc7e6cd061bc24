import { createHmac } from "node:crypto";
import { SendError } from "../coordinator/outbox.ts";

const TIMEOUT_MS = 15_000;
const LONGEST_WAIT_MS = 3_600_000;
/** The receiver will never take this message, and trying again would hold up those behind it. */
const REFUSED = [400, 410, 413, 422];

/** Posts one message, signed as standardwebhooks.com describes. No error repeats the URL, which may hold a secret. */
export async function sendWebhook(
  message: { url: string; secret: string; id: string; body: string; now: number },
  signal: AbortSignal,
): Promise<void> {
  const { url, secret, id, body } = message;
  const timestamp = String(Math.floor(message.now / 1000));
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), TIMEOUT_MS);
  const response = await fetch(url, {
    ...{ method: "POST", headers, body, redirect: "manual" },
    signal: AbortSignal.any([signal, giveUp.signal]),
  })
    .catch((error: Error & { cause?: { code?: string } }) => {
      throw new Error(
        error.name === "AbortError" ? "No answer in time." : `Not reached (${error.cause?.code ?? "no connection"}).`,
      );
    })
    .finally(() => clearTimeout(timer));
  await response.body?.cancel().catch(() => {});
  if (response.ok) return;
  const problem = `It answered with status ${response.status}.`;
  if (REFUSED.includes(response.status)) throw new SendError(problem, "never");
  const waitMs = Number(response.headers.get("retry-after")) * 1000;
  throw waitMs > 0 ? new SendError(problem, Math.min(waitMs, LONGEST_WAIT_MS)) : new Error(problem);
}
