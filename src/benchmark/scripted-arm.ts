import type { Config } from "../config/schema.ts";
import { FAMILIES } from "../cost/families.ts";
import { type Cli, parseModelId } from "../cost/model.ts";
import { CLI_PROVIDERS, ratesFor } from "../cost/prices.ts";
import type { Rates } from "../cost/usage.ts";
import { UsageError } from "../errors.ts";
import type { Arm } from "./arms.ts";

/** The arm with every model on an API that the scripted server speaks, so that no call can leave this machine. */
export function onScriptedModels({ name, config }: Arm): Arm {
  const named = Object.entries(config.models).flatMap(([modelClass, id]) => (id ? [[modelClass, onApi(id)]] : []));
  const cards = Object.entries(config.telemetry.rate_cards).map(([key, card]) => [
    key.replace(/^(\w+)_cli\//, (whole, cli: Cli) => (CLI_PROVIDERS[cli] ? `${CLI_PROVIDERS[cli]}/` : whole)),
    card,
  ]);
  const roles = (settings: Config["role_defaults"] | Config["internal_agent_defaults"]) =>
    Object.fromEntries(
      Object.entries(settings).map(([role, { model, reasoning }]) => [
        role,
        { model: model && onApi(model), reasoning },
      ]),
    );
  return {
    name,
    config: {
      ...config,
      providers: {},
      models: named.length > 0 ? Object.fromEntries(named) : FAMILIES.anthropic,
      role_defaults: roles(config.role_defaults),
      internal_agent_defaults: roles(config.internal_agent_defaults),
      telemetry: { ...config.telemetry, rate_cards: Object.fromEntries(cards) },
    },
  };
}

function onApi(id: string): string {
  const model = parseModelId(id);
  if (model.backend !== "api") return `${CLI_PROVIDERS[model.backend]}/${model.name}`;
  if (Object.values(CLI_PROVIDERS).includes(model.provider)) return id;
  throw new UsageError(`Scripts stand in for Anthropic, OpenAI and Google, and not for ${id}. Measure it with --live.`);
}

/** The scripted server bills by the owner's rate card where there is one, as that owner's provider would. */
export function cardRates(config: Config): (model: string) => Rates | undefined {
  return (model) => {
    const id = Object.keys(config.telemetry.rate_cards).find((key) => key.endsWith(`/${model}`));
    return id ? ratesFor(parseModelId(id), config) : undefined;
  };
}
