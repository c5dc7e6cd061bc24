import { z } from "zod";
import type { Command } from "../../coordinator/commands.ts";

const id = z.string().max(100);
const options = z.strictObject({ cap: z.number().nonnegative().optional() }).default({});

/** All that the page may ask for. It cannot start new work, choose a command or turn the sandbox off. */
export const orderSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("sprint_confirm"), id, options }),
  z.strictObject({ type: z.literal("resume"), id, answer: z.string().optional(), options }),
  z.strictObject({ type: z.literal("cancel"), id }),
  z.strictObject({ type: z.literal("backlog_set"), id, action: z.enum(["approve", "drop"]) }),
]) satisfies z.ZodType<Command>;

export type Order = z.input<typeof orderSchema>;
