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
const responses = (code, message) =>
  events(
    { type: "response.created", response: { id: "r", created_at: 1, model: "gpt" } },
    { type: "response.in_progress", response: { id: "r" } },
    { type: "response.failed", sequence_number: 2, response: { error: { code, message } } },
  );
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

it("an error after the reply has begun may have been billed", async () => {
  const handle = events({ choices: [{ delta: { content: "Let me" } }] }, gateway(429, "Slow down"));
  expect(await failureOf(CHAT, handle)).toMatchObject({ cause: "outage", charged: "unmeasured" });
});

it("a tool call that Gemini cannot parse is asked for again, up to the repair limit", async () => {
  expect(await failureOf(GEMINI, stopped("MALFORMED_FUNCTION_CALL"))).toMatchObject({
    cause: "invalid_result",
    message: expect.stringContaining("MALFORMED_FUNCTION_CALL"),
    charged: "measured measured measured",
  });
});
