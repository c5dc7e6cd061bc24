import { z } from "zod";
import { STANCES } from "../workflow/vocabulary.ts";
import { actions } from "./sections/actions.ts";
import { cluster } from "./sections/cluster.ts";
import { dashboard, progressDisplay } from "./sections/display.ts";
import { internalAgentDefaults, models, providers, researchDefaults, roleDefaults } from "./sections/models.ts";
import { caps, telemetry } from "./sections/money.ts";
import { review } from "./sections/review.ts";
import { sandbox } from "./sections/sandbox.ts";
import { sprint } from "./sections/sprint.ts";
import { webhooks } from "./sections/webhooks.ts";
import { compaction, gates, limits, promptContext, setup, workflowContract } from "./sections/work.ts";
import { discordId, listOf, positiveCount, section, whenValid } from "./values.ts";

/** team_runtime.yaml. Every key is optional, and the key reference in docs/configuration.md is made from this. */
export const configSchema = z
  .strictObject({
    stance: z.enum(STANCES).default("balanced").describe("Chooses the optional steps, and each role's model class."),
    delivery: z
      .enum(["branch", "merge", "pull_request"])
      .default("branch")
      .describe(
        "`merge` also fast-forwards your current branch, if the checkout is clean. `pull_request` also pushes to GitHub.",
      ),
    setup,
    gates,
    temperature: z
      .number()
      .min(0)
      .max(2)
      .optional()
      .meta({ unset: "the model's own" })
      .describe("Sampling on the API loop. A model that takes it only without reasoning has reasoning turned off."),
    retention_days: positiveCount
      .default(30)
      .describe("Days that stopped work keeps its journal, and ended work its undelivered trees."),
    prompt_cache: z.boolean().default(true).describe("Whether providers are asked to cache prompts."),
    allowed_guild_ids: listOf(discordId).default([]).describe("Discord servers whose messages are accepted."),
    allowed_user_ids: listOf(discordId)
      .default([])
      .describe("Discord users who may command the team, beside the bot's owner."),
    allowed_role_ids: listOf(discordId).default([]).describe("Discord roles whose members may command the team."),
    models,
    role_defaults: roleDefaults,
    internal_agent_defaults: internalAgentDefaults,
    providers,
    caps,
    telemetry,
    sandbox,
    limits,
    workflow_contract: workflowContract,
    compaction,
    prompt_context: promptContext,
    sprint,
    review,
    ingress: section("Which Discord messages are accepted.", {
      dm: z.boolean().default(true).describe("Direct messages."),
      mentions: z.boolean().default(true).describe("Mentions, thread replies, commands and buttons in a server."),
    }),
    github: section("What is published on GitHub.", {
      sprint_issues: z.boolean().default(false).describe("Whether each sprint has an issue with its plan and report."),
    }),
    progress_display: progressDisplay,
    dashboard,
    webhooks,
    actions,
    research_defaults: researchDefaults,
    cluster,
  })
  .superRefine(
    (config, context) => {
      const names = Object.keys(config.actions);
      for (const [index, name] of config.sprint.discovery_actions.entries()) {
        if (names.includes(name)) continue;
        context.addIssue({
          code: "custom",
          path: ["sprint", "discovery_actions", index],
          message: `must name an action, and actions has ${names.join(", ") || "none"}`,
        });
      }
    },
    whenValid(["sprint", "discovery_actions"], ["actions"]),
  );

export type Config = z.output<typeof configSchema>;
