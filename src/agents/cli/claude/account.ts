import { join } from "node:path";
import { z } from "zod";
import type { Env } from "../../../config/env.ts";
import { homeOf } from "../../../sandbox/paths.ts";
import type { Login } from "../adapter.ts";
import { readUserFile, variablesLike } from "../user-files.ts";

/** The part of the user's settings.json that says where calls go and who pays. The rest is ignored. */
const settingsSchema = z.object({
  env: z.record(z.string(), z.coerce.string()).default({}),
  apiKeyHelper: z.string().optional(),
  awsAuthRefresh: z.string().optional(),
  awsCredentialExport: z.string().optional(),
  modelOverrides: z.unknown().optional(),
});

const stateSchema = z.object({ primaryApiKey: z.unknown().optional(), oauthAccount: z.unknown().optional() });

const OWN_VARIABLES =
  /^(ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_\w+|CLIENT_\w+|USE_\w+|SKIP_\w+_AUTH|DISABLE_EXPERIMENTAL_BETAS))$/;
const CLOUD = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|ANTHROPIC_AWS)$/;
const CLOUD_VARIABLES = /^(AWS_|AZURE_|VERTEX_|CLOUD_ML_|GCLOUD_|GOOGLE_(APPLICATION|CLOUD)_)/;

export function claudeAccount(runtimeEnv: Env): { login: Login | undefined; env: Env; settings: object } {
  const folder = runtimeEnv.CLAUDE_CONFIG_DIR || join(homeOf(runtimeEnv), ".claude");
  const read = (text: string) => settingsSchema.parse(JSON.parse(text));
  const { env: chosen, ...settings } = readUserFile(join(folder, "settings.json"), read);
  const all = { ...runtimeEnv, ...chosen };
  const inCloud = Object.values(variablesLike(CLOUD, all)).some((value) => /^(1|true)$/i.test(value ?? ""));
  const env = { ...variablesLike(OWN_VARIABLES, all), ...(inCloud && variablesLike(CLOUD_VARIABLES, all)) };
  if (env.ANTHROPIC_BASE_URL) env.ANTHROPIC_BASE_URL = env.ANTHROPIC_BASE_URL.replace(/(\/v1)?\/*$/, "");

  const stored = env.CLAUDE_CODE_OAUTH_TOKEN ? "subscription" : storedLogin(folder, runtimeEnv);
  // A login comes before the key that the API loop uses, unless calls go to a gateway, which that key is for.
  if (stored && !env.ANTHROPIC_BASE_URL && !chosen.ANTHROPIC_API_KEY) env.ANTHROPIC_API_KEY = undefined;
  const hasKey = inCloud || env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN || settings.apiKeyHelper;
  return { login: hasKey ? "api_key" : stored, env, settings };
}

function storedLogin(folder: string, env: Env): Login | undefined {
  const credentials = readUserFile(join(folder, ".credentials.json"), (text) => JSON.parse(text));
  if (credentials?.claudeAiOauth) return "subscription";
  const file = join(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json");
  const state = readUserFile(file, (text) => stateSchema.parse(JSON.parse(text)));
  if (state.primaryApiKey) return "api_key";
  // There the tokens are in the keychain, and this file only names the account.
  return process.platform === "darwin" && state.oauthAccount ? "subscription" : undefined;
}
