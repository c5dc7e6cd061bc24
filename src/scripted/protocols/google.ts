import { z } from "zod";
import { inputTokens } from "../../cost/usage.ts";
import { chunksOf, inputOf } from "../output.ts";
import { MINUTE_MS } from "../prefix-cache.ts";
import type { Block, Protocol, Reply } from "../protocol.ts";
import { invalid, requireKey } from "../refusal.ts";
import { checkContents, checkDeclarations, checkThinking, generationOf, googleError } from "./google-rules.ts";
import { newId, newSeal } from "./ids.ts";

const ROUTE = /^\/v1(?:beta)?\/models\/([^/:]+):(generateContent|streamGenerateContent|countTokens)$/;

const partSchema = z.looseObject({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: z.object({ name: z.string(), args: z.record(z.string(), z.unknown()).default({}) }).optional(),
  functionResponse: z.object({ name: z.string(), response: z.record(z.string(), z.unknown()) }).optional(),
});

const requestSchema = z.object({
  contents: z.array(z.object({ role: z.enum(["user", "model"]).default("user"), parts: z.array(partSchema) })).min(1),
  systemInstruction: z.object({ parts: z.array(partSchema) }).optional(),
  tools: z
    .array(z.object({ functionDeclarations: z.array(z.looseObject({ name: z.string() })).default([]) }))
    .default([]),
  generationConfig: z
    .object({
      maxOutputTokens: z.int().positive().optional(),
      thinkingConfig: z
        .object({
          includeThoughts: z.boolean().optional(),
          thinkingBudget: z.int().optional(),
          thinkingLevel: z.string().optional(),
        })
        .default({}),
    })
    .prefault({}),
});

/** Gemini's generateContent. */
export const google: Protocol = {
  name: "google",
  route: ROUTE,
  error: googleError,
  read(body, { url, headers }) {
    const [, model = "", method] = ROUTE.exec(url.pathname) ?? [];
    const { contents, systemInstruction, tools, generationConfig } = requestSchema.parse(body);
    const { includeThoughts, ...effort } = generationConfig.thinkingConfig;
    const declarations = tools.flatMap(({ functionDeclarations }) => functionDeclarations);
    const blocks = [
      ...declarations.map(
        (tool): Block => ({ role: "system", kind: "tool", text: JSON.stringify(tool), path: "tools" }),
      ),
      ...(systemInstruction?.parts ?? []).map((part) => blockOf(part, "system", "system_instruction")),
      ...contents.flatMap(({ role, parts }, index) => parts.map((part) => blockOf(part, role, `contents[${index}]`))),
    ];
    const responseId = newId("");

    /** Thoughts are billed whether or not they are shown, and a call that was cut off never arrives. */
    function partsOf(reply: Reply, split: (text: string) => string[]): object[] {
      const signed = reply.parts.find(({ kind }) => kind === "call") ?? reply.parts.find(({ kind }) => kind === "text");
      const thinks = generationOf(model) >= 3 || reply.usage.reasoning > 0;
      return reply.parts.flatMap((part): object[] => {
        const signature = thinks && part === signed ? { thoughtSignature: newSeal() } : {};
        if (part.kind === "call")
          return part.whole ? [{ functionCall: { name: part.name, args: inputOf(part) }, ...signature }] : [];
        if (part.kind === "reasoning")
          return includeThoughts ? split(part.text).map((text) => ({ text, thought: true })) : [];
        return split(part.text).map((text, index, all) => ({ text, ...(index === all.length - 1 && signature) }));
      });
    }

    function response(parts: object[], { usage, stop }: Reply, isLast: boolean) {
      const finishReason = stop === "limit" ? "MAX_TOKENS" : "STOP";
      const promptTokenCount = inputTokens(usage);
      // Cached tokens are inside the prompt count, thoughts are outside the candidates', and zeros are left out.
      const final = {
        cachedContentTokenCount: usage.cacheRead || undefined,
        candidatesTokenCount: usage.output - usage.reasoning || undefined,
        thoughtsTokenCount: usage.reasoning || undefined,
        totalTokenCount: promptTokenCount + usage.output,
      };
      return {
        candidates: [{ index: 0, content: { role: "model", parts }, ...(isLast && { finishReason }) }],
        usageMetadata: { promptTokenCount, totalTokenCount: promptTokenCount, ...(isLast && final) },
        modelVersion: model,
        responseId,
      };
    }

    return {
      model,
      blocks,
      tools: declarations.map(({ name }) => name),
      maxOutputTokens: generationConfig.maxOutputTokens,
      streams: method === "streamGenerateContent",
      cache: {
        mode: "automatic",
        scope: ["google", model, effort],
        minimum: generationOf(model) >= 3 ? 4096 : 2048,
        step: 1,
        lifeMs: 5 * MINUTE_MS,
      },
      accept() {
        requireKey(headers["x-goog-api-key"], headers.authorization, url.searchParams.get("key"));
        if (method === "countTokens") return blocks;
        checkThinking(model, effort);
        const empty = contents.findIndex(({ role, parts }) =>
          parts.every(({ text }) => text === "" && role === "user"),
        );
        if (empty >= 0)
          throw invalid(`GenerateContentRequest.contents[${empty}].parts: contents.parts must not be empty.`);
        checkDeclarations(declarations);
        checkContents(model, blocks);
        return blocks;
      },
      count: method === "countTokens" ? (totalTokens) => ({ totalTokens }) : undefined,
      whole: (reply) =>
        response(
          partsOf(reply, (text) => [text]),
          reply,
          true,
        ),
      *events(reply) {
        for (const part of partsOf(reply, chunksOf)) yield { data: response([part], reply, false) };
        if (reply.stop !== "broken") yield { data: response([{ text: "" }], reply, true) };
      },
    };
  },
};

function blockOf({ thoughtSignature, ...part }: z.infer<typeof partSchema>, role: Block["role"], path: string): Block {
  const base = { role, path, signature: thoughtSignature };
  const { text, functionCall: call, functionResponse: result } = part;
  if (call) return { ...base, kind: "call", id: call.name, text: `${call.name} ${JSON.stringify(call.args)}` };
  if (result) {
    // The AI SDK wraps a tool's text as `content`, and the gemini CLI as `output` or `error`.
    const { content, output, error } = result.response;
    const inner = content ?? output ?? error;
    return {
      ...base,
      kind: "result",
      id: result.name,
      text: typeof inner === "string" ? inner : JSON.stringify(result.response),
    };
  }
  if (text === undefined) return { ...base, kind: "other", text: JSON.stringify(part) };
  return { ...base, kind: part.thought ? "reasoning" : "text", text };
}
