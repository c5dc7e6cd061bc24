import { generateText, streamText } from "ai";
import { describe, expect, test, vi } from "vitest";
import { PROTOCOLS, start, words } from "./test-clients.ts";

const rates = () => ({ input: 1, output: 1, cacheRead: 1, cacheWrite: 1 });
const failure = (model, prompt = "Go") => generateText({ model, prompt, maxRetries: 0 }).catch((error) => error);

test.each([
  ["anthropic", { status: 401 }, 401, /authentication_error/],
  ["anthropic", { status: 429 }, 429, /rate_limit_error/],
  ["anthropic", { status: 429, kind: "quota" }, 400, /credit balance is too low/],
  ["anthropic", { status: 400, kind: "context" }, 400, /prompt is too long/],
  ["anthropic", { status: 500 }, 500, /api_error/],
  ["anthropic", { status: 529 }, 529, /overloaded_error/],
  ["openai-responses", { status: 401 }, 401, /invalid_api_key/],
  ["openai-responses", { status: 429 }, 429, /rate_limit_exceeded/],
  ["openai-responses", { status: 429, kind: "quota" }, 429, /insufficient_quota/],
  ["openai-chat", { status: 400, kind: "context" }, 400, /context_length_exceeded/],
  ["openai-chat", { status: 500 }, 500, /server_error/],
  ["google", { status: 401 }, 401, /UNAUTHENTICATED/],
  ["google", { status: 429, retryAfter: 7 }, 429, /PerMinute.*"retryDelay":"7s"/],
  ["google", { status: 429, kind: "quota" }, 429, /RESOURCE_EXHAUSTED.*PerDay/],
  ["google", { status: 503 }, 503, /UNAVAILABLE/],
])("%s sends the fault %j in its own shape, at no cost", async (protocol, fault, statusCode, body) => {
  const { server, model } = await start(protocol, { rates, script: () => ({ fault }) });
  // `data` is set only where the body fits the client's schema of the provider's errors.
  expect(await failure(model)).toMatchObject({ statusCode, responseBody: expect.stringMatching(body), data: {} });
  expect(server.calls).toMatchObject([{ usage: undefined, usd: 0 }]);
});

test.each(["anthropic", "openai-responses", "openai-chat"])("%s sends Retry-After", async (protocol) => {
  const { model } = await start(protocol, { script: () => ({ fault: { status: 429, retryAfter: 7 } }) });
  expect(await failure(model)).toMatchObject({ responseHeaders: { "retry-after": "7" } });
});

test.each([
  ["anthropic", 401],
  ["openai-responses", 401],
  ["google", 403],
])("%s refuses a call with no key", async (protocol, statusCode) => {
  const { model } = await start(protocol, { key: "" });
  expect(await failure(model)).toMatchObject({ statusCode });
});

describe.each(PROTOCOLS)("%s", (protocol) => {
  test("refuses a prompt over the context window", async () => {
    const { model } = await start(protocol, { contextWindow: 300 });
    expect((await generateText({ model, prompt: words(300) })).text).toBe("Done.");
    expect(await failure(model, words(301))).toMatchObject({
      statusCode: 400,
      message: expect.stringContaining("301"),
    });
  });

  test("a cut stream fails, and is billed for its input and what it sent", async () => {
    const { server, model } = await start(protocol, { rates, script: () => ({ text: words(40), fault: "cut" }) });
    await expect(streamText({ model, prompt: words(100), onError() {} }).text).rejects.toThrow();
    expect(await failure(model, words(100))).toBeInstanceOf(Error);
    expect(server.calls.map(({ usage }) => [usage.input, usage.output])).toEqual(Array(2).fill([100, 20]));
    expect(server.bill()).toBeCloseTo(240 / 1e6, 12);
  });

  test("a hung stream begins, is billed, and ends with close", async () => {
    const { server, model } = await start(protocol, { rates, script: () => ({ text: words(40), fault: "hang" }) });
    const result = streamText({ model, prompt: words(100), onError() {} });
    await result.textStream.getReader().read();
    expect(server.bill()).toBeCloseTo(120 / 1e6, 12);
    await server.close();
    await expect(result.text).rejects.toThrow();
  });
});

test("a client that hangs up before the response pays for its input", async () => {
  const stop = new AbortController();
  const script = () => {
    stop.abort();
    return { text: "Too late.", delayMs: 3_600_000 };
  };
  const { server, model } = await start("anthropic", { script });
  await expect(generateText({ model, prompt: words(100), abortSignal: stop.signal })).rejects.toThrow();
  await vi.waitFor(() => expect(server.calls[0].usage).toMatchObject({ input: 100, output: 0 }), 60_000);
});
