import { z } from "zod";
import { findingSchema, reportSchema } from "./results.ts";
import { LEVELS } from "./vocabulary.ts";

export const lensSchema = reportSchema.extend({ findings: z.array(findingSchema).max(100).default([]) });

export const arbiterSchema = reportSchema.extend({
  findings: z
    .array(findingSchema.extend({ number: z.int().optional(), dismiss: z.boolean().default(false) }))
    .max(100)
    .default([]),
});

const rulingSchema = z.object({ severity: z.enum([...LEVELS, "dismissed"]), reason: z.string() });

/** What one lens said about one place. */
const remarkSchema = findingSchema.extend({
  lens: z.string(),
  /** In the new file. Absent when the quote fits no line of the diff, or several. */
  line: z.int().optional(),
  /** In the old file, for a line that the change removes. */
  oldLine: z.int().optional(),
  /** The arbiter has seen it. If it gave no ruling, the lens's word stands. */
  judged: z.boolean().optional(),
  ruling: rulingSchema.optional(),
});

/** What one review leaves to the next of the same change. */
export const memorySchema = z.object({
  /** A digest for each file's changes and each lens that has looked at them. */
  seen: z.array(z.string()),
  open: z.array(remarkSchema),
  resolved: z.array(remarkSchema),
});

export type Ruling = z.output<typeof rulingSchema>;
export type Remark = z.output<typeof remarkSchema>;
export type Memory = z.output<typeof memorySchema>;
