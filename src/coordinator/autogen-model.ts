import { loadDialect } from "../agents/api/dialects/load.ts";
import { providerNamed } from "../agents/api/providers.ts";
import type { Autogen } from "../config/squad/autogen.ts";
import { PROJECT_FILES } from "../config/squad/files.ts";
import { type ModelId, parseModelId } from "../cost/model.ts";
import { CLI_PROVIDERS } from "../cost/prices.ts";
import { UsageError } from "../errors.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import type { Settings } from "./settings.ts";

/**
 * The model and key that autogen_config.yaml asks for. AutoSquad calls APIs, so a bare name goes to its provider's API
 * wherever there is a key for it. `chosen` is the owner's own model, which wins.
 */
export function modelOf(autogen: Autogen, chosen: string | undefined, { config, env }: Settings) {
  const { keyVariable } = autogen;
  const named = autogen.llm_config.model === undefined ? undefined : parseModelId(autogen.llm_config.model);
  const keysOf = (provider: string) => providerNamed(provider, config)?.keys ?? [];
  const providerOf = (model: ModelId) => (model.backend === "api" ? model.provider : CLI_PROVIDERS[model.backend]);
  const hasKey = named && (keyVariable || keysOf(providerOf(named)).some((name) => env[name]));
  const model = named && named.backend !== "api" && hasKey ? `${providerOf(named)}/${named.name}` : named?.id;

  // With no model in the file, its key is for whichever provider the variable belongs to.
  const providers = named ? [providerOf(named)] : Object.values(CLI_PROVIDERS);
  const isFor = (provider: string) =>
    keysOf(provider).some((name) => keyVariable && belongsWith(keyVariable, name, env));
  const provider = providers.find(isFor);
  const used = chosen === undefined || providers.includes(providerOf(parseModelId(chosen)));
  if (keyVariable === undefined || !used) return { model };
  const [usual] = keysOf(provider ?? providers[0] ?? "");
  if (!provider || !usual) {
    const fix = usual
      ? `Write "\${${usual}}" there. If that variable is the right key, run this with ${usual}="$${keyVariable}".`
      : "Remove api_key, since that provider is not set up to take a key.";
    throw new UsageError(
      `${PROJECT_FILES.autogen}: llm_config.api_key would send ${keyVariable} to ${providers[0]}, and a project's file may name only that provider's own key. ${fix}`,
    );
  }
  if (config.cluster && keyVariable !== usual) {
    throw new UsageError(
      `${PROJECT_FILES.autogen} takes its key from ${keyVariable}, but a cluster's workers each use their own ${usual}. Write "\${${usual}}" there.`,
    );
  }
  if (!config.cluster && !env[keyVariable]?.trim()) {
    throw new UsageError(
      `${PROJECT_FILES.autogen} takes its key from ${keyVariable}, which is not set. Set it in the environment or in the workspace's .env.`,
    );
  }
  const alias: RunOptions["alias"] = keyVariable === usual ? undefined : { name: usual, of: keyVariable };
  return { model, alias, family: provider };
}

/** OPENAI_TEAM_KEY is for whoever OPENAI_API_KEY is for. Google's name is on too many other secrets for that. */
function belongsWith(variable: string, usual: string, env: Settings["env"]): boolean {
  const maker = /^(OPENAI|ANTHROPIC|GEMINI|OPENROUTER)_/.exec(usual)?.[0];
  const isNamesake = maker !== undefined && variable.startsWith(maker) && /_KEY(_|$)/.test(variable);
  return variable === usual || isNamesake || (env[usual] !== undefined && env[usual] === env[variable]);
}

/** What the file asks of these models that they cannot do. */
export async function unmetSettings(autogen: Autogen, models: readonly ModelId[], { config }: Settings) {
  const { temperature, max_tokens } = autogen.llm_config;
  const notes = await Promise.all(
    models.map(async (model) => {
      if (model.backend !== "api") {
        const set = [temperature !== undefined && "temperature", max_tokens && "max_tokens"].filter(Boolean);
        return set.length > 0 ? `The ${model.backend} CLI takes no ${set.join(" or ")}.` : [];
      }
      const protocol = providerNamed(model.provider, config)?.protocol;
      if (temperature === undefined || !protocol) return [];
      const takes = (await loadDialect(protocol, model.name)).temperature;
      if (takes === "never") return `${model.id} takes no temperature, so none is sent.`;
      return takes === "without_reasoning" ? `${model.id} runs with reasoning off, since a temperature is set.` : [];
    }),
  );
  if (!autogen.runtime_config.code_execution && models.some(({ backend }) => backend === "codex")) {
    throw new UsageError(
      `${PROJECT_FILES.autogen} turns code_execution off, but the codex CLI reads files only through its shell. Use another backend, such as --model openai/NAME.`,
    );
  }
  return [...new Set(notes.flat())];
}
