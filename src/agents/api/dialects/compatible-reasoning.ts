import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import { z } from "zod";

const detailSchema = z.object({ type: z.string(), text: z.string().nullish() }).catchall(z.json());
const chunkSchema = z.object({
  choices: z.array(
    z.object({
      delta: z.object({
        reasoning: z.string().nullish(),
        reasoning_content: z.string().nullish(),
        reasoning_details: z.array(detailSchema).nullish(),
      }),
    }),
  ),
});

/**
 * Collects a reply's reasoning under the names that the server gave it, to be sent back under the same ones. The SDK
 * would rename `reasoning` to `reasoning_content`, which Groq and Cerebras refuse, and would lose `reasoning_details`,
 * where OpenRouter keeps the signatures that Gemini requires.
 */
export const reasoningFields: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const texts: Record<string, string> = {};
    let details: z.infer<typeof detailSchema>[] | undefined;
    return {
      processChunk(chunk) {
        const { reasoning_details, ...pieces } = chunkSchema.safeParse(chunk).data?.choices[0]?.delta ?? {};
        for (const [name, piece] of Object.entries(pieces)) {
          if (typeof piece === "string") texts[name] = (texts[name] ?? "") + piece;
        }
        if (!reasoning_details) return;
        details ??= [];
        for (const detail of reasoning_details) {
          const open = details.at(-1);
          // A text comes in pieces, and then one signature for them all.
          if (detail.type === "reasoning.text" && open?.type === detail.type && !open.signature) {
            Object.assign(open, detail, { text: (open.text ?? "") + (detail.text ?? "") });
          } else details.push(detail);
        }
      },
      buildMetadata: () => ({ openaiCompatible: { ...texts, ...(details && { reasoning_details: details }) } }),
    };
  },
};
