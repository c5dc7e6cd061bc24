import { z } from "zod";
import { runOptionsSchema } from "../workflow/run-options.ts";

/** About 25,000 tokens, which every step of the work is sent. A longer text belongs in the repository. */
export const MAX_TEXT = 100_000;

export const ownerText = (name: string) =>
  z
    .string()
    .max(
      MAX_TEXT,
      `${name} is longer than ${MAX_TEXT.toLocaleString("en")} characters. Put the detail in a file of the repository.`,
    )
    .overwrite((text) => text.replaceAll("\r\n", "\n").trim())
    .min(1, `${name} is empty.`);

const options = runOptionsSchema.default({});

/** Everything that changes state is one of these, whichever channel it came from. */
export const commandSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("do"), task: ownerText("The task"), cwd: z.string().optional(), options }),
  z.object({
    type: z.literal("resume"),
    id: z.string().optional(),
    answer: ownerText("The reply").optional(),
    options,
  }),
  z.object({ type: z.literal("cancel"), id: z.string() }),
  z.object({ type: z.literal("interrupt"), id: z.string() }),
]);

export type Command = z.input<typeof commandSchema>;
export type CommandOf<Type extends Command["type"]> = Extract<z.output<typeof commandSchema>, { type: Type }>;

export interface Receipt {
  /** The work that the command started or changed. */
  work?: string;
  /** What the owner should know, a sentence each. */
  notes: string[];
}
