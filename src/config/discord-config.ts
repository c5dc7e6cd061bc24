import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { UsageError } from "../errors.ts";
import { INTERNAL_ROLES, ROLES } from "../workflow/vocabulary.ts";
import { type Env, readEnvFile } from "./env.ts";
import { type IsTracked, isFromRepository } from "./trust.ts";
import { discordId, variableName } from "./values.ts";
import { DISCORD_CONFIG_FILE, type Workspace } from "./workspace.ts";
import { loadYaml } from "./yaml/load-yaml.ts";

const DEFAULT_TOKEN_VARIABLE = "TIGHTSHIP_DISCORD_TOKEN";

/** What teams_runtime's scaffold and its README leave where an id belongs. */
export const PLACEHOLDER = /^(1{15}\d*|12345678901234\d+|0+)$/;

const realId = discordId.refine(
  (value) => !PLACEHOLDER.test(value),
  "is a placeholder. Put in the real id, or have `tightship init --discord` do it",
);

function fileSchema(id: typeof discordId) {
  const unlessBlank = (schema: z.ZodString) => z.preprocess((value) => value || undefined, schema.optional());
  const agent = z.strictObject({
    name: z.string().optional(),
    role: z.string().optional(),
    description: z.string().optional(),
    token_env: variableName,
    bot_id: unlessBlank(id),
  });
  const agentsNamed = (names: readonly string[]) =>
    z.strictObject(Object.fromEntries(names.map((name) => [name, agent.optional()]))).prefault({});
  return z.strictObject({
    relay_channel_id: unlessBlank(id),
    relay_channel_env: unlessBlank(variableName),
    startup_channel_id: unlessBlank(id),
    startup_channel_env: unlessBlank(variableName),
    report_channel_id: unlessBlank(id),
    report_channel_env: unlessBlank(variableName),
    agents: agentsNamed(["orchestrator", ...ROLES]),
    internal_agents: agentsNamed([...INTERNAL_ROLES, "version_controller"]),
  });
}

export interface BotConfig {
  /** The variable that holds its token, which is also the name that the store knows it by. */
  variable: string;
  token: string | undefined;
  roles: string[];
  id: string | undefined;
}

export interface DiscordConfig {
  apiUrl: string;
  /** The first speaks for every role that has no bot of its own. */
  bots: BotConfig[];
  channels: { relay?: string; startup?: string; report?: string };
}

export interface Source {
  workspace: Workspace;
  env: Env;
  isTracked: IsTracked;
}

export function discordFile(workspace: Workspace): string {
  return join(workspace.root, DISCORD_CONFIG_FILE);
}

/** The file as it is written. It chooses the bot, whose owner commands the team, so it is never the repository's. */
export async function readDiscordFile({ workspace, isTracked }: Source, { placeholders = false } = {}) {
  const path = discordFile(workspace);
  if (existsSync(path) && (await isFromRepository(path, isTracked))) {
    throw new UsageError(
      `${path} is refused because git tracks it, and it chooses who commands the team and where its work is posted. ` +
        "If it is yours, untrack it with `git rm --cached`.",
    );
  }
  const file = await loadYaml({ files: [path], schema: fileSchema(placeholders ? discordId : realId) });
  const agents = (["agents", "internal_agents"] as const).flatMap((group) =>
    Object.entries(file[group]).flatMap(([role, entry]) => (entry ? [{ ...entry, group, role }] : [])),
  );
  const only = { group: "agents", role: "orchestrator", token_env: DEFAULT_TOKEN_VARIABLE, bot_id: undefined };
  return { ...file, named: agents.length > 0, agents: agents.length > 0 ? agents : [only] };
}

export async function loadDiscordConfig(source: Source): Promise<DiscordConfig> {
  const { env } = source;
  const file = await readDiscordFile(source);
  const channel = (name: keyof DiscordConfig["channels"]) => {
    const variable = file[`${name}_channel_env`];
    const value = file[`${name}_channel_id`] ?? (variable && env[variable]?.trim());
    if (variable && !realId.safeParse(value).success)
      throw new UsageError(`${name}_channel_env names ${variable}, so set that variable to the channel's id.`);
    return value;
  };
  const relay = channel("relay");
  const startup = channel("startup") ?? relay;

  const bots: BotConfig[] = [];
  for (const { role, token_env: variable, bot_id } of file.agents) {
    const token = await findBotToken(variable, source);
    const same = bots.find((bot) => bot.variable === variable || (token !== undefined && bot.token === token));
    if (same) same.roles.push(role);
    else bots.push({ variable, token, roles: [role], id: bot_id });
  }
  return { apiUrl: discordApiUrl(env), bots, channels: { relay, startup, report: channel("report") ?? startup } };
}

export function discordApiUrl(env: Env): string {
  const url = (env.DISCORD_API_URL?.trim() || "https://discord.com/api").replace(/\/+$/, "");
  if (!/^https?:.*\/api$/.test(url) || !URL.canParse(url))
    throw new UsageError(`DISCORD_API_URL must be a URL that ends in /api, and is "${url}".`);
  return url;
}

/** A `.env` above the workspace is the application's, so nothing else is taken from it, and its faults are not ours. */
export async function findBotToken(variable: string, source: Source): Promise<string | undefined> {
  const tidy = (token: string) => token.trim().replace(/^Bot\s+/i, "") || undefined;
  const given = source.env[variable];
  if (given) return tidy(given);
  for (let folder = source.workspace.root; folder !== dirname(folder);) {
    folder = dirname(folder);
    const file = join(folder, ".env");
    const token = readableVariables(file).get(variable);
    if (!token) continue;
    if (await isFromRepository(file, source.isTracked))
      throw new UsageError(`${variable} is refused in ${file}, which git tracks: a bot's owner commands the team.`);
    return tidy(token);
  }
  return undefined;
}

function readableVariables(file: string): Map<string, string | undefined> {
  try {
    return new Map(readEnvFile(file).variables);
  } catch {
    return new Map();
  }
}
