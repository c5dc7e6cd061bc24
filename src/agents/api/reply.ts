import { z } from "zod";
import type { Usage } from "../../cost/usage.ts";
import type { Activity } from "../../workflow/activity.ts";
import type { Finish, ProviderOptions, Source, Stream } from "./sdk.ts";

/** Signatures and encrypted reasoning, which go back to the provider as they came. */
const providerOptions = z.custom<ProviderOptions>().optional();

export const partSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), providerOptions }),
  z.object({ type: z.literal("reasoning"), text: z.string(), providerOptions }),
  z.object({
    type: z.literal("tool-call"),
    toolCallId: z.string(),
    toolName: z.string(),
    /** Absent when the arguments were cut off, or were not a JSON object. */
    input: z.record(z.string(), z.unknown()).optional(),
    providerOptions,
  }),
]);
export type Part = z.infer<typeof partSchema>;
export type ToolCall = Extract<Part, { type: "tool-call" }>;

export interface Reply {
  parts: Part[];
  /** `broken` is the provider's own failure to finish, as when Gemini cannot parse its model's tool call. */
  ended: "complete" | "cut_off" | "refused" | "broken";
  /** The provider's word for that. */
  reason: string;
  usage: Usage | undefined;
  /** What the provider's own search tool did. */
  searches: number;
  /** The pages that the text cites, or else all that were found. */
  sources: string[];
}

export function textOf(parts: readonly Part[]): string {
  return parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("");
}

const ENDINGS: Record<Exclude<Finish["finishReason"]["unified"], "interrupted">, Reply["ended"]> = {
  stop: "complete",
  "tool-calls": "complete",
  length: "cut_off",
  "content-filter": "refused",
  error: "broken",
  other: "complete",
};

/** Throws what the stream reports as an error, and when it ends before the response does. */
export async function readReply(stream: Stream, report: (activity: Activity) => void): Promise<Reply> {
  const parts: Part[] = [];
  const open = new Map<string, Exclude<Part, ToolCall>>();
  const found: Source[] = [];
  const cited: Source[] = [];
  let searches = 0;
  let responding = false;
  let finish: Finish | undefined;

  for await (const event of stream) {
    if (event.type === "error") throw event.error;
    if (!responding && /^(text|reasoning|tool)-/.test(event.type)) {
      responding = true;
      report({ type: "responding" });
    }
    switch (event.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = event.type.startsWith("text") ? "text" : "reasoning";
        const known = event.type.endsWith("start") ? undefined : open.get(type + event.id);
        const part: Exclude<Part, ToolCall> = known ?? { type, text: "" };
        if (!known) parts.push(part);
        open.set(type + event.id, part);
        if ("delta" in event) part.text += event.delta;
        if (event.providerMetadata) part.providerOptions = event.providerMetadata;
        if (event.type === "text-end" && part.text.trim()) report({ type: "text", text: part.text });
        if (event.type === "text-end") cited.push(...(event.citations ?? []).map(({ source }) => source));
        break;
      }
      case "tool-call": {
        const { type, toolCallId, toolName, input, providerMetadata } = event;
        if (event.providerExecuted) searches++;
        else parts.push({ type, toolCallId, toolName, input: parseInput(input), providerOptions: providerMetadata });
        break;
      }
      case "source":
        found.push(event);
        break;
      case "finish":
        finish = event;
        break;
    }
  }

  const { unified = "interrupted", raw } = finish?.finishReason ?? {};
  if (!finish || unified === "interrupted" || (unified === "other" && raw === undefined)) {
    throw new Error("the stream ended before the response did");
  }
  const last = parts.at(-1);
  // A call that was cut off before its first argument arrives as `{}`.
  if (unified === "length" && last?.type === "tool-call" && Object.keys(last.input ?? {}).length === 0) {
    last.input = undefined;
  }
  return {
    parts: replayable(withOwnReasoning(parts, finish)),
    ended: ENDINGS[unified],
    reason: raw ?? unified,
    usage: usageOf(finish.usage),
    searches:
      groundingSchema.safeParse(finish.providerMetadata).data?.google.groundingMetadata.webSearchQueries.length ??
      searches,
    sources: linksTo(cited.length > 0 ? cited : found),
  };
}

function linksTo(sources: Source[]): string[] {
  const pages = sources.filter((source) => source.sourceType === "url");
  return [...new Set(pages.map(({ title = "", url }) => `${title} ${url}`.trim()))];
}

const groundingSchema = z.object({
  google: z.object({ groundingMetadata: z.object({ webSearchQueries: z.array(z.unknown()) }) }),
});

function parseInput(json: string): ToolCall["input"] {
  try {
    const input = JSON.parse(json.trim() || "{}");
    return typeof input === "object" && input !== null && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

/** A compatible server's reasoning is kept as the fields of its message, in place of the SDK's reading of them. */
function withOwnReasoning(parts: Part[], { providerMetadata }: Finish): Part[] {
  const { openaiCompatible } = providerMetadata ?? {};
  if (!openaiCompatible) return parts;
  const said = parts.filter(({ type }) => type !== "reasoning");
  if (Object.keys(openaiCompatible).length === 0) return said;
  return [{ type: "reasoning", text: "", providerOptions: { openaiCompatible } }, ...said];
}

/** Providers refuse a history that holds blank text, or reasoning that leads to nothing. */
function replayable(parts: Part[]): Part[] {
  const kept = parts.filter((part) => part.type !== "text" || part.text.trim());
  return kept.slice(0, kept.findLastIndex((part) => part.type !== "reasoning") + 1);
}

/** What OpenAI-compatible servers report beyond the fields that the SDK reads. */
const chatUsageSchema = z.object({
  prompt_tokens: z.number(),
  total_tokens: z.number().nullish(),
});

function usageOf({ inputTokens, outputTokens, raw }: Finish["usage"]): Usage | undefined {
  // No prompt is empty, so a count of zero is a server that does not count.
  if (!inputTokens.total || outputTokens.total === undefined) return undefined;
  const chat = chatUsageSchema.safeParse(raw).data;
  const cacheRead = inputTokens.cacheRead ?? 0;
  const cacheWrite = inputTokens.cacheWrite ?? 0;
  // Some servers leave reasoning out of the completion's count, though not out of the total.
  const output = Math.max(outputTokens.total, (chat?.total_tokens ?? 0) - inputTokens.total);
  return {
    input: Math.max(0, inputTokens.total - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    output,
    reasoning: Math.min(output, outputTokens.reasoning ?? 0),
  };
}
