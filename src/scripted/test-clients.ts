import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogle } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { type LanguageModel, tool } from "ai";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { ModelOptions } from "./model.ts";
import { type ScriptedCall, startScriptedServer } from "./server.ts";

type ProtocolName = ScriptedCall["protocol"];

const CLIENTS: Record<ProtocolName, (url: string, apiKey: string, name?: string) => LanguageModel> = {
  anthropic: (url, apiKey, name = "claude-sonnet-4-6") => createAnthropic({ baseURL: `${url}/v1`, apiKey })(name),
  "openai-responses": (url, apiKey, name = "gpt-5.5") => createOpenAI({ baseURL: `${url}/v1`, apiKey })(name),
  "openai-chat": (url, apiKey, name = "llama") =>
    createOpenAICompatible({ name: "local", baseURL: `${url}/v1`, apiKey, includeUsage: true })(name),
  google: (url, apiKey, name = "gemini-3.5-flash") => createGoogle({ baseURL: `${url}/v1beta`, apiKey })(name),
};

export const PROTOCOLS = Object.keys(CLIENTS);

export const TOOLS = {
  read: tool({ inputSchema: z.object({ path: z.string() }), execute: ({ path }) => `contents of ${path}` }),
  submit: tool({ inputSchema: z.object({ summary: z.string(), outcome: z.string() }) }),
};

/** For this folder's tests: a server that ends with the test, and the AI SDK's real client for one of its protocols. */
export async function start(
  protocol: ProtocolName,
  { name, key = "dummy", ...options }: Partial<ModelOptions> & { name?: string; key?: string } = {},
) {
  const server = await startScriptedServer({ script: () => ({ text: "Done." }), ...options });
  onTestFinished(() => server.close());
  const modelNamed = (other?: string) => CLIENTS[protocol](server.url, key, other);
  return { server, model: modelNamed(name), modelNamed };
}

/** Text of exactly this many tokens. */
export function words(tokens: number, word = "word"): string {
  return ` ${word}`.repeat(tokens);
}

/** For requests that the AI SDK would not send. */
export async function post(server: { url: string }, path: string, body: unknown) {
  const response = await fetch(server.url + path, {
    method: "POST",
    headers: { authorization: "Bearer dummy", "anthropic-version": "2023-06-01" },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { status: response.status, body: await response.json() };
}
