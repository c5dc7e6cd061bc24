import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { agentSession, MODELS } from "../../../test/support/agent-host.ts";
import { serve, stream } from "../../../test/support/raw-provider.ts";

const [CLAUDE, GPT, GEMINI, CHAT] = MODELS;
const answer = (status, body, headers) => (response) => response.writeHead(status, headers).end(JSON.stringify(body));
const events =
  (...sent) =>
  (response) =>
    stream(response, ...sent);
const anthropic = (type, message, more) => ({ type: "error", error: { type, message, ...more } });
const google = (message) => answer(429, { error: { code: 429, status: "RESOURCE_EXHAUSTED", message } });
const exhausted = (detail) => ({
  error: { code: 429, status: "RESOURCE_EXHAUSTED", message: "No.", details: [detail] },
});
const opening = ["created", "in_progress"].map((type) => ({
  type: `response.${type}`,
  response: { id: "r", created_at: 1, model: "gpt" },
}));
const failed = (code, message) => ({
  type: "response.failed",
  sequence_number: 2,
  response: { error: { code, message } },
});
const responses = (code, message) => events(...opening, failed(code, message));
/** The SDK throws an error that comes within 50 ms of the opening, and streams a later one. */
const afterPause = (last) => async (response) => {
  const line = (event) => `data: ${JSON.stringify(event)}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" }).write(opening.map(line).join(""));
  await sleep(500);
  response.end(line(last));
};
const gateway = (code, message) => ({ error: { code, message }, choices: [{ delta: {}, finish_reason: "error" }] });
const usageMetadata = { promptTokenCount: 20 };
const stopped = (finishReason) => events({ candidates: [{ finishReason }], usageMetadata });

async function failureOf(model, handle) {
  const { url } = await serve(handle);
  const config = { providers: { local: { base_url: url } } };
  const { run, ledger, server } = await agentSession({ model, script: [], config });
  const env = { ...server.env, ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: url, GOOGLE_GEMINI_BASE_URL: url };
  const { failure, retryAfterMs } = await run({}, { env }).catch((error) => error);
  return { ...failure, retryAfterMs, charged: ledger.map(({ outcome }) => outcome.kind).join(" ") };
}

it.each([
  [
    "Anthropic's monthly cap",
    CLAUDE,
    answer(429, anthropic("rate_limit_error", "No.", { details: { error_code: "enforced_spend_limit_reached" } })),
    "quota",
  ],
  [
    "OpenAI's project limit",
    GPT,
    answer(429, { error: { message: "No.", code: "project_spend_limit_exceeded" } }),
    "quota",
  ],
  ["OpenAI's spent credit", GPT, responses("credit_balance_exhausted", "No."), "quota"],
  ["OpenAI's spent credit, after a pause", GPT, afterPause(failed("credit_balance_exhausted", "No.")), "quota"],
  ["OpenAI's overload, after a pause", GPT, afterPause(failed("server_is_overloaded", "No.")), "outage"],
  [
    "Gemini's quota for the day, in its stream",
    GEMINI,
    events(exhausted({ violations: [{ quotaId: "RequestsPerDay" }] })),
    "quota",
  ],
  ["Gemini's spent credit", GEMINI, google("Your prepayment credits are depleted."), "quota"],
  ["Gemini's monthly cap", GEMINI, google("Your project has exceeded its monthly spending cap."), "quota"],
  ["a gateway's spent credit, in its stream", CHAT, events(gateway(402, "No credits")), "quota"],
  ["a gateway's credit that calls in flight hold", CHAT, answer(402, {}, { "retry-after": "2" }), "outage"],
  ["a gateway's bad request, in its stream", CHAT, events(gateway(400, "No")), "rejected"],
  ["OpenAI's policy", GPT, responses("bio_policy", "No."), "rejected"],
  ["OpenAI's overflow, in its stream", GPT, responses("context_length_exceeded", "No."), "context"],
  ["xAI's overflow", CHAT, answer(400, { error: "This model's maximum prompt length is 131072" }), "context"],
  ["Groq's overflow", CHAT, answer(400, { error: { message: "Please reduce the length of the messages" } }), "context"],
])("%s has its cause, and costs nothing", async (_, model, handle, cause) => {
  expect(await failureOf(model, handle)).toMatchObject({ cause, charged: "rejected" });
});

it.each([
  [CHAT, answer(400, { object: "error", message: "Tools are off" }), /Tools are off/],
  [CHAT, answer(400, { error: { message: "Provider returned error", metadata: { raw: "Bad role" } } }), /Bad role/],
  [CHAT, answer(403, { error: { message: "Your input was flagged" } }), /declined to answer.*Reword/],
  [CHAT, answer(400, { error: { message: "Invalid max_tokens value" } }), /Lower limits\.output_tokens/],
  [CHAT, (response) => response.writeHead(502).end("<html>Bad gateway"), /failed \(502\)\.$/],
  [
    GPT,
    answer(429, { error: { message: "Request too large for gpt-5.2 on tokens per min (TPM): Limit 30000" } }),
    /over your account's rate limit/,
  ],
  [GEMINI, stopped("RECITATION"), /declined to answer \(RECITATION\)/],
])("a failure on %s says why, and what to do (%#)", async (model, handle, message) => {
  expect((await failureOf(model, handle)).message).toMatch(message);
});

it.each([
  ["820ms", 820],
  ["1m2.5s", 62_500],
])("a wait of %s in the error's words is kept", async (wait, retryAfterMs) => {
  const limited = responses("rate_limit_exceeded", `Rate limit reached. Please try again in ${wait}.`);
  expect(await failureOf(GPT, limited)).toMatchObject({ cause: "outage", retryAfterMs });
});

const begun = {
  [CLAUDE]: [
    { type: "message_start", message: { usage: { input_tokens: 20 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Let me" } },
  ],
  [GPT]: [...opening, { type: "response.output_item.added", output_index: 0, item: { type: "reasoning", id: "rs" } }],
  [GEMINI]: [{ candidates: [{ content: { parts: [{ text: "Let me" }] } }], usageMetadata }],
  [CHAT]: [{ choices: [{ delta: { content: "Let me" } }] }],
};

it.each([
  [CLAUDE, anthropic("overloaded_error", "Slow down")],
  [GPT, failed("server_error", "Slow down")],
  [GEMINI, { error: { code: 503, status: "UNAVAILABLE", message: "Slow down" } }],
  [CHAT, gateway(429, "Slow down")],
])("an error after %s's reply has begun may have been billed", async (model, error) => {
  // The events that follow it are still on their way when the stream is cancelled.
  const failure = await failureOf(model, events(...begun[model], error, ...Array(20).fill(begun[model].at(-1))));
  expect(failure).toMatchObject({
    cause: "outage",
    message: expect.stringContaining("Slow down"),
    charged: "unmeasured",
  });
});

it.each(MODELS)("a stream that %s closes in mid-reply is an outage, and may have been billed", async (model) => {
  expect(await failureOf(model, events(...begun[model]))).toMatchObject({ cause: "outage", charged: "unmeasured" });
});

it("a tool call that Gemini cannot parse is asked for again, up to the repair limit", async () => {
  expect(await failureOf(GEMINI, stopped("MALFORMED_FUNCTION_CALL"))).toMatchObject({
    cause: "invalid_result",
    message: expect.stringContaining("MALFORMED_FUNCTION_CALL"),
    charged: "measured measured measured",
  });
});
