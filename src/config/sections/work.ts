import { z } from "zod";
import { count, listOf, positiveCount, seconds, section, text, whenValid } from "../values.ts";

const gate = z.preprocess(
  (value) => (typeof value === "string" ? { command: value } : value),
  z.strictObject({
    command: text.describe("A shell command that exits 0 on a pass."),
    advisory: z.boolean().default(false).describe("An advisory gate is reported, but never red."),
  }),
);

export const gates = listOf(gate)
  .optional()
  .meta({ unset: "detected" })
  .describe("Checks that must pass before delivery. Each is a command, or has the keys below. `[]` runs none.");

export const setup = listOf(text)
  .optional()
  .meta({ unset: "detected" })
  .describe("Shell commands that prepare a worktree, such as `npm ci`. `[]` runs none.");

export const limits = section("Bounds on one step.", {
  step_seconds: seconds.default(3600).describe("Total time of a step."),
  idle_seconds: seconds.default(300).describe("Time that a model may stay silent."),
  gate_seconds: seconds.default(900).describe("Time of one gate or set-up command."),
  command_seconds: seconds.default(600).describe("Time of one command that a model runs."),
  calls_per_step: positiveCount.default(200).describe("Model calls in one step."),
  output_tokens: positiveCount.optional().meta({ unset: "by effort" }).describe("Output of one call on the API loop."),
  session_tokens: positiveCount.default(80_000).describe("Size past which a model session starts afresh."),
});

export const workflowContract = section("Bounds on the workflow's loops. At one, the request is blocked.", {
  implementation_review_cycle_limit: count.default(3).describe("Revisions of one todo."),
  implementation_reopen_limit: count.default(3).describe("Reopens of one todo."),
  advisory_pass_limit: count.default(2).describe("Advisory passes over one plan."),
  repair_limit: count.default(2).describe("Repairs of one invalid result."),
});

export const compaction = section("How a long step's context is kept small.", {
  enabled: z.boolean().default(true).describe("Whether old tool results are masked."),
  mask_arguments: z.boolean().default(true).describe("Whether old tool calls' long arguments are masked too."),
  keep_calls: positiveCount.default(10).describe("The newest calls, which stay whole."),
});

export const promptContext = section("Which of a request's events a role is shown.", {
  enabled: z.boolean().default(true).describe("When off, a role is shown every event."),
  recent_events: positiveCount.default(8).describe("The newest events, which are always kept."),
  max_events: positiveCount.default(16).describe("Most events, once each missing role's newest report is added."),
}).superRefine(
  ({ recent_events, max_events }, context) => {
    if (max_events >= recent_events) return;
    context.addIssue(`must have max_events (${max_events}) at least as large as recent_events (${recent_events})`);
  },
  whenValid(["recent_events"], ["max_events"]),
);
