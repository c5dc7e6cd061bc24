import {
  type APIGuild,
  type APIGuildMember,
  type APIGuildTextChannel,
  ChannelType,
  PermissionsBitField,
  type REST,
  Routes,
} from "discord.js";
import { loadDiscordConfig, type Source } from "../../config/discord-config.ts";
import { UsageError } from "../../errors.ts";
import { plural } from "../../plural.ts";
import { type Application, fetchApplication, ifRefused, inviteLink, PERMISSIONS, restFor } from "./api.ts";

export const INTENT_ADVICE =
  "Message Content Intent is off, so a reply in a thread must mention the bot. Turn it on, on the Bot page at https://discord.com/developers/applications";

type Check = <Value>(
  name: string,
  find: () => Promise<Value>,
  describe?: (value: Value) => string,
) => Promise<Value | undefined>;
type TextChannel = APIGuildTextChannel<ChannelType.GuildText>;

/** Checks each token, the intent and each channel. It opens no gateway connection and posts nothing. */
export async function checkDiscord(source: Source, check: Check): Promise<void> {
  const config = await check(
    "discord",
    () => loadDiscordConfig(source),
    ({ bots }) => `${plural(bots.length, "bot")}.`,
  );
  for (const [index, { id, ...bot }] of config?.bots.entries() ?? []) {
    const found = await check(
      "bot",
      async () => {
        const rest = restFor(config?.apiUrl ?? "", bot);
        const application = await fetchApplication(rest, bot.variable);
        if (id && id !== application.botId)
          throw new UsageError(
            `${bot.variable} holds the token of ${application.name}, whose id is not the bot_id ${id}. If the token is right: tightship init --discord`,
          );
        return { rest, application };
      },
      ({ application: { name, owners } }) =>
        `${name}, for ${bot.roles.join(", ")}. Its owners command the team: ${owners.join(", ")}.`,
    );
    if (!found) continue;
    if (index === 0) {
      await check("intents", async () => {
        if (!found.application.readsContent) throw new UsageError(INTENT_ADVICE);
        return "Message Content is on.";
      });
    }
    const { relay, startup, report } = config?.channels ?? {};
    for (const channel of new Set(index === 0 ? [relay, startup, report] : [relay]))
      if (channel) await check("channel", () => describeChannel(found.rest, found.application, channel));
  }
}

async function describeChannel(rest: REST, application: Application, id: string): Promise<string> {
  const { name, botId } = application;
  const channel = (await rest.get(Routes.channel(id)).catch(ifRefused)) as TextChannel | undefined;
  if (!channel?.guild_id)
    throw new UsageError(
      `${name} cannot see the channel ${id}. Check the id, let it view the channel, or invite it: ${inviteLink(application)}`,
    );
  if (![ChannelType.GuildText, ChannelType.GuildAnnouncement].includes(channel.type))
    throw new UsageError(
      `#${channel.name} is not a text channel. Choose one with: tightship init --discord --channel ID`,
    );
  const guild = (await rest.get(Routes.guild(channel.guild_id))) as APIGuild;
  const { roles } = (await rest.get(Routes.guildMember(guild.id, botId))) as APIGuildMember;
  const missing = permissionsIn(channel, guild, { id: botId, roles }).missing(PERMISSIONS);
  if (missing.length > 0)
    throw new UsageError(
      `${name} lacks ${missing.join(", ")} in #${channel.name}. Allow that in the channel's settings.`,
    );
  return `${name} can post in #${channel.name} of ${guild.name}.`;
}

/** In Discord's order: the member's roles, then the channel's overwrites for everyone, for those roles, and for it. */
function permissionsIn(channel: TextChannel, guild: APIGuild, member: { id: string; roles: string[] }) {
  const held = guild.roles.filter(({ id }) => id === guild.id || member.roles.includes(id));
  const permissions = new PermissionsBitField(held.map((role) => BigInt(role.permissions)));
  for (const ids of [[guild.id], member.roles, [member.id]]) {
    const overwrites = channel.permission_overwrites?.filter(({ id }) => ids.includes(id)) ?? [];
    permissions.remove(overwrites.map(({ deny }) => BigInt(deny))).add(overwrites.map(({ allow }) => BigInt(allow)));
  }
  return permissions;
}
