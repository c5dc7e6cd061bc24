import { z } from "zod";

/** The kinds of value that the YAML files share. Each message completes "KEY ...". */

export const text = z.string().trim().min(1, "must not be empty");

export const usd = z.number().min(0).meta({ usd: true });

/** A fraction given to `z.int()` would stop the checks across keys, whatever their `when`. */
const integer = z.number().refine(Number.isSafeInteger).meta({ type: "integer" });

export const count = integer.min(0);

export const positiveCount = integer.min(1);

/** The bound keeps every timeout below 2^31 ms, past which Node's timers fire at once. */
export const seconds = z
  .number()
  .positive()
  .max(14 * 24 * 3600);

export const discordId = z.string().regex(/^\d{1,20}$/, "must be a Discord id, which is up to 20 digits");

export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, without its value")
  .meta({ secret: true });

/** A list, whose only item may be written without the brackets. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

/** A group of keys that may be left out as a whole. */
export function section<Shape extends z.ZodRawShape>(description: string, shape: Shape) {
  const keys = z.strictObject(shape);
  return keys.prefault({} as z.input<typeof keys>).describe(description);
}

/**
 * Lets a check across keys run although other keys are wrong, so that every problem is listed at once.
 * The values at `paths` then have their types, but what they contain may not.
 */
export function whenValid(...paths: string[][]) {
  const spoils = ({ path: wrong = [] }: z.core.$ZodRawIssue) =>
    paths.some((path) => wrong.every((key, index) => key === path[index]));
  return { when: ({ issues }: z.core.ParsePayload) => !issues.some(spoils) };
}
