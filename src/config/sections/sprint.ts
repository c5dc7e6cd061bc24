import { z } from "zod";
import { listOf, positiveCount, section, text } from "../values.ts";

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

export const sprint = section("When sprints start and what they take on.", {
  id: z.string().optional().describe("Scope of model-session reuse. Changing it starts fresh sessions."),
  interval_minutes: positiveCount.default(180).describe("Length of a slot. Slots are counted from midnight."),
  timezone: text
    .refine(isTimeZone, "must be an IANA time zone, such as Europe/Lisbon or UTC")
    .default(() => Intl.DateTimeFormat().resolvedOptions().timeZone)
    .meta({ unset: "the machine's" })
    .describe("IANA time zone of the slots and the cutoff."),
  mode: z
    .enum(["hybrid", "wall_clock", "rolling"])
    .default("hybrid")
    .describe(
      "`wall_clock` waits for a slot. `hybrid` also starts as soon as backlog is ready. " +
        "`rolling` waits an interval after the last sprint.",
    ),
  start_mode: z.enum(["auto", "manual_daily"]).default("auto").describe("`manual_daily` has no scheduled starts."),
  cutoff_time: z
    .string()
    .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, "must be a time on the 24-hour clock, such as 21:30")
    .overwrite((time) => time.padStart(5, "0"))
    .default("22:00")
    .describe("A manual daily sprint starts no new todo after this time."),
  overlap_policy: z.enum(["no_overlap"]).default("no_overlap").describe("One sprint runs at a time."),
  ingress_mode: z
    .enum(["backlog_first", "immediate_if_idle", "dual_path"])
    .default("backlog_first")
    .describe("Whether a new request goes to the backlog, runs at once when idle, or runs at once when urgent."),
  discovery_scope: z
    .enum(["workspace_only", "plus_git", "broad_scan"])
    .default("broad_scan")
    .describe(
      "Where new work is looked for: failed and unfinished requests; also the repository's state; " +
        "also role failures, log errors and discovery actions.",
    ),
  discovery_actions: listOf(text).default([]).describe("Names of `actions` whose failures become findings."),
  approve_discovered: z
    .boolean()
    .default(true)
    .describe("Whether work that the sourcer finds waits for `backlog approve`."),
  max_items: positiveCount.default(8).describe("Most backlog items in one sprint."),
  parallel: positiveCount.default(4).describe("Most todos that run at once."),
});
