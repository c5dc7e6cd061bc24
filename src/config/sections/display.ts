import { z } from "zod";
import { positiveCount, section } from "../values.ts";

export const progressDisplay = section("The live view in a terminal. A squad's profile can override each key.", {
  enabled: z.boolean().default(true).describe("With `false`, a terminal gets the plain lines that a pipe gets."),
  log_level: z
    .enum(["debug", "info", "warning"])
    .default("info")
    .describe("Progress lines, on a pipe too. `debug` adds each tool call; `warning` keeps only setbacks and notices."),
  refresh_rate: z.number().min(0.1).max(30).default(8).describe("The most times a second that the view is drawn."),
  max_activity_lines: positiveCount.max(1_000).default(50).describe("Entries that the activity feed keeps."),
  show_token_usage: z.boolean().default(true).describe("Tokens and the cache hit rate, beside the spend."),
  show_detailed_metrics: z.boolean().default(false).describe("Counts of calls, tool uses and file changes."),
  highlight_file_operations: z.boolean().default(true).describe("Colours the feed's writes, edits and deletions."),
});

export type DisplaySettings = z.output<typeof progressDisplay>;

export const dashboard = section("The web dashboard, which listens on 127.0.0.1 only.", {
  port: positiveCount
    .max(65_535)
    .optional()
    .meta({ unset: "a free one" })
    .describe("With a port, the daemon serves the page and `/metrics` from its start."),
});
