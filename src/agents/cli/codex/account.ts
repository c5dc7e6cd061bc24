import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import type { Env } from "../../../config/env.ts";
import { allowedEnv, pick } from "../../../sandbox/environment.ts";
import { homeOf } from "../../../sandbox/paths.ts";
import { runProgram } from "../../../sandbox/spawn.ts";
import type { Login } from "../adapter.ts";
import { readUserFile, variablesLike } from "../user-files.ts";

const headers = z.record(z.string(), z.string()).default({});

const providerSchema = z.looseObject({
  env_key: z.string().optional(),
  experimental_bearer_token: z.string().optional(),
  requires_openai_auth: z.boolean().optional(),
  http_headers: headers,
  env_http_headers: headers,
});

/** The part of the user's config.toml that says where calls go and who pays. The rest is ignored. */
const configSchema = z.object({
  model_provider: z.string().default("openai"),
  model_providers: z.record(z.string(), providerSchema).default({}),
  openai_base_url: z.string().optional(),
  chatgpt_base_url: z.string().optional(),
  cli_auth_credentials_store: z.string().optional(),
  forced_login_method: z.string().optional(),
  forced_chatgpt_workspace_id: z.unknown().optional(),
  model_catalog_json: z.string().optional(),
  model_context_window: z.number().optional(),
});

const authSchema = z.object({ OPENAI_API_KEY: z.string().nullish(), tokens: z.unknown().optional() });

const OWN_VARIABLES =
  /^(CODEX_(HOME|SQLITE_HOME|ACCESS_TOKEN|CA_CERTIFICATE|OSS_\w+|REFRESH_TOKEN_URL_OVERRIDE)|DBUS_SESSION_BUS_ADDRESS)$/;

interface CodexAccount {
  login: Login | undefined;
  env: Env;
  settings: Record<string, unknown> & { model_provider: string };
  /** The provider as the user has it, or as codex has OpenAI. Only its name is known for codex's other built-in ones. */
  provider: z.infer<typeof providerSchema> | undefined;
}

export function codexHome(env: Env): string {
  return env.CODEX_HOME || join(homeOf(env), ".codex");
}

export async function codexAccount(env: Env): Promise<CodexAccount> {
  const read = (text: string) => configSchema.parse(parseToml(text));
  const { model_providers, openai_base_url, ...settings } = readUserFile(join(codexHome(env), "config.toml"), read, "");
  const own = variablesLike(OWN_VARIABLES, env);
  const stored = () => storedLogin({ ...allowedEnv(env, false), ...own }, settings.cli_auth_credentials_store);

  let provider = model_providers[settings.model_provider];
  let login: Login | undefined = "api_key";
  if (settings.model_provider === "openai") {
    const base_url = openai_base_url || env.OPENAI_BASE_URL?.replace(/^(\w+:\/\/[^/]+)\/?$/, "$1/v1") || undefined;
    login = await stored();
    // A login comes before the key that the API loop uses, unless calls go to a gateway, which that key is for.
    const keys = login && !base_url ? ["CODEX_API_KEY"] : ["CODEX_API_KEY", "OPENAI_API_KEY"];
    const env_key = keys.find((name) => env[name]);
    provider = {
      name: "OpenAI",
      base_url,
      ...(env_key ? { env_key } : { requires_openai_auth: true }),
      http_headers: {},
      env_http_headers: { "OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT" },
    };
  } else if (provider?.requires_openai_auth) {
    login = await stored();
  }
  if (provider?.env_key) login = env[provider.env_key] ? "api_key" : undefined;

  const named = [provider?.env_key ?? [], Object.values(provider?.env_http_headers ?? {})].flat();
  const aws = settings.model_provider.includes("bedrock") || provider?.aws ? variablesLike(/^AWS_/, env) : {};
  return { login, env: { ...own, ...aws, ...pick(env, named) }, settings, provider };
}

async function storedLogin(env: Env, store = "file"): Promise<Login | undefined> {
  if (env.CODEX_ACCESS_TOKEN) return "subscription";
  if (store === "file") {
    const auth = readUserFile(join(codexHome(env), "auth.json"), (text) => authSchema.parse(JSON.parse(text)));
    if (auth.OPENAI_API_KEY) return "api_key";
    return auth.tokens ? "subscription" : undefined;
  }
  const status = await runProgram({ file: "codex", args: ["login", "status"], env, timeoutMs: 30_000 });
  if (status.exitCode !== 0) return undefined;
  return /API key/i.test(status.stdout + status.stderr) ? "api_key" : "subscription";
}
