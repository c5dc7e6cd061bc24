import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { z } from "zod";
import type { Env } from "../../../config/env.ts";
import { homeOf } from "../../../sandbox/paths.ts";
import type { Login } from "../adapter.ts";
import { readUserFile, variablesLike } from "../user-files.ts";

/** The part of the user's settings.json that says who pays. The rest is ignored. */
const settingsSchema = z.object({
  security: z.object({ auth: z.object({ selectedType: z.string().optional() }).optional() }).optional(),
  billing: z.unknown().optional(),
});

const OWN_VARIABLES =
  /^(GEMINI_(API_KEY\w*|CLI_CUSTOM_HEADERS|FORCE_\w+)|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|(CLOUD|GENAI)_\w+|\w+_BASE_URL)|CODE_ASSIST_ENDPOINT|DBUS_SESSION_BUS_ADDRESS)$/;
const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const [GOOGLE_LOGIN, KEY] = ["oauth-personal", "gemini-api-key"];

export interface GeminiAccount {
  login: Login | undefined;
  env: Env;
  /** The user's .gemini folder. */
  folder: string;
  authType: string;
  billing: unknown;
}

export function geminiAccount(runtimeEnv: Env): GeminiAccount {
  const home = runtimeEnv.GEMINI_CLI_HOME || homeOf(runtimeEnv);
  const folder = join(home, ".gemini");
  const read = (text: string) => settingsSchema.parse(JSON.parse(text.replace(STRING_OR_COMMENT, "$1")));
  const { security, billing } = readUserFile(join(folder, "settings.json"), read);
  const envFile = [folder, home].map((place) => join(place, ".env")).find((file) => existsSync(file));
  const saved = envFile === undefined ? {} : readUserFile(envFile, parseEnv, "");
  const env = { ...variablesLike(OWN_VARIABLES, { ...saved, ...runtimeEnv }) };
  env.GOOGLE_GEMINI_BASE_URL &&= env.GOOGLE_GEMINI_BASE_URL.replace(/(\/v1beta)?\/*$/, "");

  const key = env.GEMINI_API_KEY ?? env.GOOGLE_API_KEY ?? runtimeEnv.GOOGLE_GENERATIVE_AI_API_KEY;
  const hasTokens = existsSync(join(folder, "oauth_creds.json")) || env.GEMINI_FORCE_ENCRYPTED_FILE_STORAGE === "true";
  const selected = env.GOOGLE_GENAI_USE_VERTEXAI === "true" ? "vertex-ai" : security?.auth?.selectedType;
  const login = hasTokens || env.GOOGLE_CLOUD_ACCESS_TOKEN ? "subscription" : undefined;
  const account = { env, folder, billing };
  if (selected !== undefined && selected !== KEY && selected !== GOOGLE_LOGIN) {
    return { ...account, authType: selected, login: "api_key" };
  }
  // A login comes before the key that the API loop uses, unless calls go to a gateway, which that key is for.
  if (selected === KEY || (key && (!login || env.GOOGLE_GEMINI_BASE_URL))) {
    return { ...account, env: { ...env, GEMINI_API_KEY: key }, authType: KEY, login: "api_key" };
  }
  return { ...account, authType: GOOGLE_LOGIN, login };
}
