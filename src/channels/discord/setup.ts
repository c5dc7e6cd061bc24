import { existsSync } from "node:fs";
import { join } from "node:path";
import { type APIGuild, type APIGuildTextChannel, ChannelType, type REST, Routes } from "discord.js";
import {
  discordApiUrl,
  discordFile,
  findBotToken,
  PLACEHOLDER,
  readDiscordFile,
  type Source,
} from "../../config/discord-config.ts";
import { readText } from "../../config/read-text.ts";
import { isFromRepository } from "../../config/trust.ts";
import { writeAtomically } from "../../config/write-atomically.ts";
import { MAX_YAML_BYTES } from "../../config/yaml/layer.ts";
import { spliceValue } from "../../config/yaml/splice.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { type Application, fetchApplication, inviteLink, restFor } from "./api.ts";
import { INTENT_ADVICE } from "./checks.ts";

const HEADER = "# Tightship on Discord. Git must not track this file. docs/discord.md in the package has its keys.\n";
const GET_A_TOKEN = `To make a bot:
  1. At https://discord.com/developers/applications, choose New Application.
  2. On its Bot page, turn on Message Content Intent, choose Reset Token, and copy the token.`;

interface Guide {
  /** The channel that the owner named, as its id or its link. */
  channel?: string;
  /** Resolves to nothing if nobody is there to answer. */
  askSecret(question: string): Promise<string>;
}

/** Checks each token, and writes the ids that it finds. Safe to repeat. Returns what the owner should read. */
export async function setUpDiscord(source: Source, guide: Guide) {
  const file = await readDiscordFile(source, { placeholders: true });
  const values: [path: string[], value: string][] = [];
  const bots = new Map<string, { rest: REST; application: Application } | undefined>();
  for (const { group, role, token_env: variable, bot_id } of file.agents) {
    if (!bots.has(variable)) bots.set(variable, await logIn(source, variable, bots.size === 0 ? guide : undefined));
    const id = bots.get(variable)?.application.botId ?? (PLACEHOLDER.test(bot_id ?? "") ? "" : bot_id);
    if (!file.named) values.push([[group, role, "token_env"], variable]);
    if (id !== undefined && id !== bot_id) values.push([[group, role, "bot_id"], id]);
  }
  const [first] = bots.values();
  if (!first) throw new Error("The first bot always has a token");

  const channels = await channelsOf(first.rest);
  const named = guide.channel?.trim().replace(/\/+$/, "").split("/").at(-1);
  const chosen = channels.find(({ id }) => id === named);
  if (named !== undefined && !chosen)
    throw new UsageError(
      `${first.application.name} is in no server with the text channel ${named}. Invite it first: ${inviteLink(first.application)}`,
    );
  const isReal = (id?: string) => id !== undefined && !PLACEHOLDER.test(id);
  const hasRelay = isReal(file.relay_channel_id) || file.relay_channel_env !== undefined;
  // Anyone can invite a public bot, so a channel is picked unasked only in a server that the bot's owner owns.
  const own = channels.find(({ name, owner }) => name === "tightship" && first.application.owners.includes(owner));
  const relay = chosen ?? (hasRelay ? undefined : own);
  for (const key of ["relay_channel_id", "startup_channel_id", "report_channel_id"] as const) {
    if (relay && key === "relay_channel_id") values.push([[key], relay.id]);
    else if (file[key] && !isReal(file[key])) values.push([[key], ""]);
  }
  const path = discordFile(source.workspace);
  const text = readText(path, MAX_YAML_BYTES) ?? HEADER;
  writeAtomically(
    path,
    values.reduce((edited, [keys, value]) => spliceValue(edited, keys, value), text),
  );

  const invites = [...bots.values()].flatMap((bot) => (bot ? [inviteLink(bot.application)] : []));
  const notes = [
    ...[...bots].map(([variable, bot]) =>
      bot
        ? `The token in ${variable} is ${bot.application.name}'s. Add it to your server:\n  ${inviteLink(bot.application)}`
        : `${variable} is not set, so ${first.application.name} speaks for its roles.`,
    ),
    !first.application.readsContent && INTENT_ADVICE,
    relay && `Hand-offs and reports go to #${relay.name} in ${relay.guild}.`,
    !relay &&
      !hasRelay &&
      "No channel is set, so reports go to your DMs. For a channel: tightship init --discord --channel ID",
    ...(relay || hasRelay ? [] : channels.slice(0, 15).map(({ id, name, guild }) => `  ${id}  #${name} in ${guild}`)),
  ];
  return { file: path, invites, notes: notes.filter((note) => typeof note === "string") };
}

/** Only the first bot needs a token, so only for it is there a `guide` to ask. */
async function logIn(source: Source, variable: string, guide?: Guide) {
  const tryToken = async (token: string) => {
    const rest = restFor(discordApiUrl(source.env), { token, variable });
    return { rest, application: await fetchApplication(rest, variable) };
  };
  const known = await findBotToken(variable, source);
  if (!guide) return known ? tryToken(known) : undefined;
  let problem = `${variable} is not set.`;
  try {
    if (known) return await tryToken(known);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    problem = messageOf(error);
  }
  const typed = (await guide.askSecret(`${known ? problem : GET_A_TOKEN}\nBot token: `)).trim().replace(/^Bot\s+/i, "");
  if (!typed) throw new UsageError(known ? problem : `${problem} ${GET_A_TOKEN}\n  3. Run this again, and paste it.`);
  const bot = await tryToken(typed);
  await saveToken(source, variable, typed);
  return bot;
}

async function saveToken({ workspace, isTracked }: Source, variable: string, token: string): Promise<void> {
  const file = join(workspace.root, ".env");
  if (existsSync(file) && (await isFromRepository(file, isTracked)))
    throw new UsageError(`The token was not saved, because git tracks ${file}. Set ${variable} in the environment.`);
  const earlier = new RegExp(String.raw`^[ \t]*(export[ \t]+)?${variable}[ \t]*=.*(\r?\n)?`, "gm");
  const others = (readText(file, MAX_YAML_BYTES) ?? "").replace(earlier, "").replace(/(?<=[^\n])$/, "\n");
  writeAtomically(file, `${others}${variable}=${token}\n`, { mode: 0o600 });
}

async function channelsOf(rest: REST) {
  const channels: { id: string; name: string; guild: string; owner: string }[] = [];
  for (const { id } of (await rest.get(Routes.userGuilds())) as { id: string }[]) {
    const guild = (await rest.get(Routes.guild(id))) as APIGuild;
    const all = (await rest.get(Routes.guildChannels(id))) as APIGuildTextChannel<ChannelType.GuildText>[];
    const texts = all.filter(({ type }) => type === ChannelType.GuildText);
    channels.push(...texts.map(({ id, name }) => ({ id, name, guild: guild.name, owner: guild.owner_id })));
  }
  return channels;
}
