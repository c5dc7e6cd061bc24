import { z } from "zod";
import { UsageError } from "../errors.ts";
import { runOptionsSchema } from "../workflow/run-options.ts";

const aFunction = z.custom((value) => typeof value === "function", "must be a function");

export const teamOptions = z.strictObject({
  cwd: z.string().optional(),
  workspaceRoot: z.string().optional(),
  env: z.custom((value) => typeof value === "object", "must be an object").optional(),
  agents: z.record(z.string(), aFunction).optional(),
  compaction: aFunction.optional(),
});

export const workOptions = runOptionsSchema
  .pick({ stance: true, cap: true, model: true, gates: true, setup: true, stepTimeout: true, sandbox: true })
  .extend({ signal: z.instanceof(AbortSignal).optional() })
  .strict();
export const reviewOptions = workOptions.extend({ range: z.string().optional(), diff: z.string().optional() });
export const resumeOptions = workOptions.extend({ answer: z.string().optional() });

/** JavaScript checks no types, and a misspelled `cap`, `gates` or `cwd` would otherwise be dropped in silence. */
export function checkOptions(schema: z.ZodObject, options: unknown): void {
  const { error } = schema.safeParse(options);
  if (error)
    throw new UsageError(`${z.prettifyError(error)}\nThe options are ${Object.keys(schema.shape).join(", ")}.`);
}
