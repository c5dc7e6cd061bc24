import { z } from "zod";
import { listOf, text, whenValid } from "../values.ts";

export const SLOT = /\{([A-Za-z_]\w*)\}/g;

const action = z
  .strictObject({
    command: z
      .array(z.string(), { error: "must be a list of the program and its arguments, such as [npm, run, lint]" })
      .min(1, "must name a program")
      .describe("The program and its arguments, with `{param}` slots. No shell reads it."),
    lifecycle: z
      .enum(["foreground", "managed"])
      .default("foreground")
      .describe("A `managed` action runs in the background."),
    domain: z.string().default("").describe("A note for whoever reads the file. It has no effect."),
    allowed_params: listOf(text).default([]).describe("The parameters that a caller may give."),
  })
  .superRefine(
    ({ command, allowed_params }, context) => {
      for (const [index, argument] of command.entries()) {
        for (const [slot, name = ""] of String(argument).matchAll(SLOT)) {
          if (allowed_params.includes(name)) continue;
          context.addIssue({
            code: "custom",
            path: ["command", index],
            message: `has the slot ${slot}, so allowed_params must list ${name}`,
          });
        }
      }
    },
    whenValid(["command"], ["allowed_params"]),
  );

export const actions = z
  .record(text, action)
  .default({})
  .describe("Commands that the `execute` intent may run. With none, `execute` is off.");
