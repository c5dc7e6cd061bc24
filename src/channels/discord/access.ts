import { type APIGuildMember, Routes } from "discord.js";
import type { Config } from "../../config/schema.ts";
import { ifRefused } from "./api.ts";
import type { Bot } from "./bots.ts";

export interface Visitor {
  user: string;
  /** Absent in a DM. */
  guild?: string;
  /** Their roles in that server, where Discord sent them along. */
  roles?: readonly string[];
}

/** The one check behind every way in. Returns why the visitor may not command the team, if they may not. */
export async function refusalOf(
  bot: Bot,
  config: Config,
  { user, guild, roles }: Visitor,
): Promise<string | undefined> {
  const { ingress, allowed_guild_ids: guilds, allowed_role_ids: allowedRoles } = config;
  const isAllowed = (id: string) => guilds.length === 0 || guilds.includes(id);
  if (guild ? !ingress.mentions : !ingress.dm) return `ingress.${guild ? "mentions" : "dm"} is off`;
  if (guild && !isAllowed(guild)) return `the server ${guild} is not in allowed_guild_ids`;
  if (bot.application.owners.includes(user) || config.allowed_user_ids.includes(user)) return undefined;
  const servers =
    allowedRoles.length === 0 ? [] : guild ? [guild] : [...bot.client.guilds.cache.keys()].filter(isAllowed);
  for (const server of servers) {
    // Anyone can add a public bot to a server of their own, so only the servers that have such a role are asked.
    const known = bot.client.guilds.cache.get(server)?.roles.cache;
    if (!allowedRoles.some((role) => known?.has(role))) continue;
    if ((roles ?? (await rolesOf(bot, server, user))).some((role) => allowedRoles.includes(role))) return undefined;
  }
  return "they do not own the bot, and neither allowed_user_ids nor allowed_role_ids has them";
}

async function rolesOf({ rest }: Bot, guild: string, user: string): Promise<string[]> {
  const member = await rest.get(Routes.guildMember(guild, user)).catch(ifRefused);
  return (member as APIGuildMember | undefined)?.roles ?? [];
}
