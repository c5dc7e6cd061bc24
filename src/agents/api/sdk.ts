import type { OpenAICompatibleProvider } from "@ai-sdk/openai-compatible";

/**
 * The AI SDK's provider interface. The loop calls it directly, below `streamText`, which would add a retry layer and
 * a tool loop that are both ours to run.
 */
export type LanguageModel = Pick<ReturnType<OpenAICompatibleProvider["chatModel"]>, "doStream">;
export type CallOptions = Parameters<LanguageModel["doStream"]>[0];
export type Message = CallOptions["prompt"][number];
export type ToolDefinition = NonNullable<CallOptions["tools"]>[number];
export type ProviderOptions = NonNullable<CallOptions["providerOptions"]>;
export type Stream = Awaited<ReturnType<LanguageModel["doStream"]>>["stream"];
type StreamPart = Stream extends ReadableStream<infer Part> ? Part : never;
export type Finish = Extract<StreamPart, { type: "finish" }>;
export type Source = Extract<StreamPart, { type: "source" }>;
