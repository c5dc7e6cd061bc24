import { z } from "zod";
import { STANCES } from "./vocabulary.ts";

/** What the owner asked for with one piece of work. It outranks the config, and `resume` keeps it. */
export const runOptionsSchema = z.object({
  stance: z.enum(STANCES).optional(),
  cap: z.number().nonnegative().optional(),
  model: z.string().min(1).optional(),
  gates: z.array(z.string().min(1)).optional(),
  setup: z.array(z.string().min(1)).optional(),
  stepTimeout: z.number().positive().optional(),
  sandbox: z.boolean().optional(),
  parallel: z.int().positive().optional(),
  temperature: z.number().nonnegative().optional(),
  outputTokens: z.int().positive().optional(),
  commandTimeout: z.number().positive().optional(),
  callsPerStep: z.int().positive().optional(),
  /** A provider's key is taken from another variable. Only the names are kept. */
  alias: z.object({ name: z.string(), of: z.string() }).optional(),
});

export type RunOptions = z.output<typeof runOptionsSchema>;

export function mergeOptions(earlier: RunOptions, given: RunOptions): RunOptions {
  return { ...earlier, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}
