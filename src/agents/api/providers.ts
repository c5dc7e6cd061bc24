import type { Env } from "../../config/env.ts";
import type { Config } from "../../config/schema.ts";
import type { ModelId } from "../../cost/model.ts";
import { JobError } from "../../workflow/failure.ts";

export type Protocol = "anthropic" | "openai" | "google" | "compatible";

interface Provider {
  protocol: Protocol;
  url: string;
  /** The variable that redirects it, and the version that is added when the address lacks it. */
  redirect?: { variable: string; version?: string };
  /** The variables that may hold its key. With none, it needs no key. */
  keys: readonly string[];
}

const PROVIDERS = new Map<string, Provider>(
  Object.entries({
    anthropic: {
      protocol: "anthropic",
      url: "https://api.anthropic.com/v1",
      redirect: { variable: "ANTHROPIC_BASE_URL", version: "/v1" },
      keys: ["ANTHROPIC_API_KEY"],
    },
    openai: {
      protocol: "openai",
      url: "https://api.openai.com/v1",
      redirect: { variable: "OPENAI_BASE_URL" },
      keys: ["OPENAI_API_KEY"],
    },
    google: {
      protocol: "google",
      url: "https://generativelanguage.googleapis.com/v1beta",
      redirect: { variable: "GOOGLE_GEMINI_BASE_URL", version: "/v1beta" },
      keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    },
    openrouter: { protocol: "compatible", url: "https://openrouter.ai/api/v1", keys: ["OPENROUTER_API_KEY"] },
    ollama: { protocol: "compatible", url: "http://localhost:11434/v1", keys: [] },
  } satisfies Record<string, Provider>),
);

export interface Endpoint {
  protocol: Protocol;
  baseUrl: string;
  key: { variable: string; value: string } | undefined;
}

/** What stops this model from being called on the API loop, and how to fix it. A CLI's model needs no key. */
export function keyProblem(model: ModelId, config: Config, env: Env): string | undefined {
  if (model.backend !== "api") return undefined;
  const found = findEndpoint(model, config, env);
  return typeof found === "string" ? found : undefined;
}

export function endpointOf(model: ModelId, config: Config, env: Env): Endpoint {
  const found =
    model.backend === "api" ? findEndpoint(model, config, env) : `${model.id} does not run on the API loop.`;
  if (typeof found === "string") throw new JobError("setup", found);
  return found;
}

function findEndpoint(model: ModelId & { backend: "api" }, config: Config, env: Env): Endpoint | string {
  const provider = providerNamed(model.provider, config);
  if (!provider) {
    const known = providerNames(config).join(", ");
    return `${model.id} names an unknown provider. Use one of ${known}, or set providers.${model.provider}.base_url in team_runtime.local.yaml.`;
  }
  const { protocol, redirect, keys } = provider;
  const key = keys.map((variable) => ({ variable, value: env[variable]?.trim() ?? "" })).find(({ value }) => value);
  if (!key && keys.length > 0) {
    return `${model.id} needs a key. Set ${keys[0]} in the environment or in the workspace's .env.`;
  }
  if (key && /[^\x20-\x7e]/.test(key.value)) {
    return `${key.variable} holds a line break or a character that no key has. Copy the key again.`;
  }
  const url = ((redirect && env[redirect.variable]?.trim()) || provider.url).replace(/\/+$/, "");
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    return `${redirect?.variable} must be an http or https URL, such as ${provider.url}.`;
  }
  const version = redirect?.version ?? "";
  return { protocol, baseUrl: url.endsWith(version) ? url : url + version, key };
}

export function providerNames(config: Config): string[] {
  return [...new Set([...PROVIDERS.keys(), ...Object.keys(config.providers)])];
}

/** An entry under `providers` with a built-in name moves that provider, which keeps its protocol. */
export function providerNamed(name: string, config: Config): Provider | undefined {
  const builtIn = PROVIDERS.get(name);
  const configured = Object.hasOwn(config.providers, name) ? config.providers[name] : undefined;
  if (!configured) return builtIn;
  return {
    protocol: "compatible",
    ...builtIn,
    url: configured.base_url,
    keys: configured.api_key_env ? [configured.api_key_env] : (builtIn?.keys ?? []),
  };
}
