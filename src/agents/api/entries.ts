import { z } from "zod";
import { partSchema } from "./reply.ts";

const openSchema = z.object({
  api: z.literal("open"),
  job: z.string(),
  /** A digest of what must stay the same for the conversation to go on. */
  terms: z.string(),
  system: z.string(),
  shared: z.string(),
  own: z.string(),
  /** The snapshot that it starts from, when it takes a job over from another model. */
  tree: z.string().optional(),
});

const responseSchema = z.object({
  api: z.literal("response"),
  /** When the call was sent, which is when the provider's cache was last used. */
  at: z.number(),
  parts: z.array(partSchema),
  cutOff: z.boolean(),
  /** The provider's reason, where it failed to finish the reply. */
  broke: z.string().optional(),
  /** The prompt's tokens, as the provider counted them. */
  inputTokens: z.number().optional(),
  /** The most that its reasoning, which may be encrypted, can add to later prompts. */
  reasoningTokens: z.number(),
});

const resultSchema = z.object({
  api: z.literal("result"),
  /** The position of the tool call in the newest response. */
  index: z.number(),
  /** What the model is shown, and the whole output if that is only a part of it. */
  text: z.string(),
  full: z.string().optional(),
  failed: z.boolean(),
  /** How many recent turns have made this call and got this result, this one included. */
  repeats: z.number(),
  /** The worktree's snapshot, if the tool changed it. */
  tree: z.string().optional(),
});

/** The API loop's journal. Everything that is sent to a model is derived from these alone. */
const entrySchema = z.discriminatedUnion("api", [
  openSchema,
  responseSchema,
  resultSchema,
  z.object({ api: z.literal("follow_up"), job: z.string(), text: z.string() }),
  /** Masks every turn but the newest `keep`. With `reasoning`, all reasoning so far is taken out too. */
  z.object({ api: z.literal("mask"), keep: z.number(), arguments: z.boolean(), reasoning: z.boolean() }),
  /** Replaces every turn so far. */
  z.object({ api: z.literal("summary"), text: z.string() }),
  /** The job ended at a limit, so if it runs again, its owner has asked for fresh limits. */
  z.object({ api: z.literal("stop") }),
]);

export type Entry = z.infer<typeof entrySchema>;
export type Opening = z.infer<typeof openSchema>;
export type ModelResponse = z.infer<typeof responseSchema>;
export type ToolResult = z.infer<typeof resultSchema>;

/** The entries after the last that another backend wrote, which went on from a state that ours do not describe. */
export function ownEntries(journal: readonly unknown[]): Entry[] {
  const entries = journal.map((entry) => entrySchema.safeParse(entry).data);
  return entries.slice(entries.lastIndexOf(undefined) + 1).filter((entry) => entry !== undefined);
}
