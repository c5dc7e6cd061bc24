import { z } from "zod";
import { EFFORTS, INTERNAL_ROLES, type ModelClass, ROLES } from "../../workflow/vocabulary.ts";
import { listOf, positiveCount, seconds, section, text, variableName } from "../values.ts";

/** A bare name becomes an argument of a CLI, so it cannot begin with a dash. */
export const modelId = z
  .string()
  .trim()
  .regex(/^\w[\w.:@+/[\]-]*(?<!\/)$/, "must be a model id, such as gpt-5.5 or anthropic/claude-sonnet-4-6");

export const models = section("The model of each class. The stance binds roles to classes.", {
  heavy: modelId.optional().describe("The strongest model."),
  mid: modelId.optional().describe("The everyday model."),
  trivial: modelId.optional().describe("The cheapest model."),
} satisfies Record<ModelClass, unknown>);

const roleSettings = z.strictObject({
  model: modelId.optional().describe("Replaces the model that the stance gives this role."),
  fallback: modelId.optional().describe("Takes over a step when this role's model is down, refused or out of quota."),
  reasoning: z.enum(EFFORTS).optional().describe("Replaces the reasoning effort that the stance gives this role."),
});

export const roleDefaults = z
  .partialRecord(z.enum(["orchestrator", ...ROLES]), roleSettings)
  .default({})
  .describe("Settings of one role. `orchestrator` is code, so its entry has no effect.");

export const internalAgentDefaults = z
  .partialRecord(z.enum([...INTERNAL_ROLES, "version_controller"]), roleSettings)
  .default({})
  .describe("Settings of one internal role. `version_controller` is code, so its entry has no effect.");

const provider = z.strictObject({
  base_url: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL, such as http://localhost:11434/v1" })
    .meta({ secret: true })
    .describe("Address of the API, usually ending in `/v1`."),
  api_key_env: variableName.optional().describe("The environment variable that holds the key."),
  context_window: positiveCount.optional().describe("Context window of its models, in tokens."),
});

export const providers = z
  .record(
    z
      .string()
      .toLowerCase()
      .regex(/^\w[\w.-]*$/, "must be a name of letters, digits, dots and dashes"),
    provider,
  )
  .default({})
  .describe("OpenAI-compatible servers. The model id `NAME/MODEL` uses one.");

const optionalText = z.string().default("");

export const researchDefaults = section(
  "Settings of the research role. Those of the research app have no effect but to be sent to `command`.",
  {
    command: z
      .array(z.string())
      .default([])
      .describe(
        "A program and its arguments that does outside research, in place of the model's web search. It is sent the other keys.",
      ),
    app: optionalText.describe("The research app."),
    notebook: optionalText.describe("The notebook to research in."),
    files: listOf(text)
      .default([])
      .describe("Files of the repository, or Markdown files of the workspace, that the research step is shown."),
    mode: optionalText.describe("The research app's mode."),
    profile_path: optionalText.describe("The research app's browser profile."),
    reasoning_level: optionalText.describe("The research app's reasoning level."),
    completion_timeout: seconds.default(600).describe("Seconds that a web search step may take."),
    callback_timeout: seconds.default(1200).describe("Seconds that `command` may take."),
    cleanup: z.boolean().default(false).describe("Whether the research app's conversation is removed afterwards."),
  },
);
