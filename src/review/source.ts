import { z } from "zod";
import { memorySchema } from "../workflow/review-schemas.ts";

/** A diff of 100,000 lines has about 4 MiB. */
export const MAX_DIFF_BYTES = 64 * 1024 * 1024;

const diff = z.string().max(MAX_DIFF_BYTES, `The diff is over ${MAX_DIFF_BYTES >> 20} MiB. Review it in parts.`);
const files = z.array(z.object({ file: z.string(), text: z.string() }));

/** What a `review` command is to review. */
export const sourceSchema = z.discriminatedUnion("type", [
  /** With no range: uncommitted work, or else the current branch. */
  z.object({ type: z.literal("git"), range: z.string().max(1_000).optional() }),
  z.object({ type: z.literal("diff"), name: z.string(), diff }),
  z.object({
    type: z.literal("pull"),
    pull: z.object({
      ...{ owner: z.string(), repo: z.string(), number: z.int(), url: z.string() },
      ...{ head: z.string().regex(/^\w+$/), post: z.boolean() },
    }),
    title: z.string(),
    body: z.string(),
    diff,
    /** The files whose changes GitHub would not give, each with the reason. */
    withheld: z.record(z.string(), z.string()),
    notes: z.array(z.string()),
    /** As the base branch has them, so that a pull request has no say in its own review. */
    base: z.object({ config: z.string(), lenses: files, conventions: z.array(z.string()), paths: z.array(z.string()) }),
    /** From the comment of an earlier review. */
    memory: memorySchema.optional(),
  }),
]);

export type Source = z.output<typeof sourceSchema>;
export type PullSource = Extract<Source, { type: "pull" }>;
