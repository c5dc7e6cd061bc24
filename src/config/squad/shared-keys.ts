import { z } from "zod";
import { progressDisplay } from "../sections/display.ts";
import { positiveCount } from "../values.ts";

/** The groups of keys that both a profile and autogen_config.yaml have. None has a default, so each can be laid over another. */

export const tokenOptimization = z
  .strictObject({
    enabled: z.boolean(),
    max_context_tokens: positiveCount,
    summary_tokens: positiveCount,
    summary_enabled: z.boolean(),
    compression_ratio: z.number().positive().max(1),
    aggressive_compression: z.boolean(),
  })
  .partial();

const displayKeys = Object.entries(progressDisplay.unwrap().shape).map(
  ([key, value]) => [key, value.unwrap()] as const,
);

export const displayOverrides = z.strictObject(Object.fromEntries(displayKeys)).partial();
