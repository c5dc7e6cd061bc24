import { z } from "zod";
import { listOf, variableName } from "../values.ts";

const TOPICS = ["progress", "completion", "budget"] as const;

const webhook = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true })
    .refine((url) => !new URL(url).username && !new URL(url).password, "must hold no user name or password")
    .meta({ secret: true })
    .describe("Where events are posted."),
  secret_env: variableName
    .default("TIGHTSHIP_WEBHOOK_SECRET")
    .describe("The environment variable that holds the signing secret."),
  events: listOf(z.enum(TOPICS))
    .default([...TOPICS])
    .describe("What it is told of."),
});

export type Webhook = z.output<typeof webhook>;

export const webhooks = listOf(webhook)
  .refine((hooks) => new Set(hooks.map(({ url }) => url)).size === hooks.length, "must name each URL once")
  .default([])
  .describe("Receivers of signed events.");
