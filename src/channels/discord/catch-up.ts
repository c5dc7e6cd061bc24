import { type APIThreadChannel, Routes, SnowflakeUtil } from "discord.js";
import { listItems } from "../../store/backlog.ts";
import { listWork } from "../../store/work.ts";
import { ifRefused, openDm } from "./api.ts";
import type { Bot } from "./bots.ts";
import type { Door } from "./door.ts";
import { hearMessage, type Message } from "./messages.ts";

/** An order that is older than this is more likely to surprise than to be wanted. */
const OLDEST_MS = 7 * 24 * 3_600_000;
/** Covers our clock's error, and a connection that was dead for a while before that showed. */
const SLACK_MS = 5 * 60_000;
const PAGE = 100;
const MAX_PAGES = 10;
const MAX_WAITING = 100;

interface Channel {
  id: string;
  guild?: string;
  newest?: string | null;
}

/** Reads what was written while this bot had no session, oldest first. */
export async function catchUp(door: Door, bot: Bot, warn: (text: string) => void): Promise<void> {
  const now = door.team.runtime.clock.now();
  const { first = now, seen = now } = door.memory.marks.get(bot.variable) ?? {};
  const timestamp = Math.max(first, seen - SLACK_MS, now - OLDEST_MS);
  const after = SnowflakeUtil.generate({ timestamp, increment: 0n, workerId: 0n, processId: 0n });
  const missed: Message[] = [];
  for (const channel of await channelsOf(door, bot)) {
    if (!channel.newest || BigInt(channel.newest) < after) continue;
    const { messages, whole } = await readSince(bot, channel, after);
    if (!whole)
      warn(`Only the newest ${messages.length} messages that the channel ${channel.id} got meanwhile were read.`);
    missed.push(...messages);
  }
  missed.sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
  for (const message of missed) await hearMessage(door, bot, message);
}

async function channelsOf(door: Door, bot: Bot): Promise<Channel[]> {
  const { team, memory } = door;
  const { config } = await team.runtime.settings();
  const { ingress, allowed_guild_ids: allowed } = config;
  const channels: Channel[] = [];
  for (const guild of bot.client.guilds.cache.values()) {
    if (!ingress.mentions || (allowed.length > 0 && !allowed.includes(guild.id))) continue;
    for (const channel of guild.channels.cache.values()) {
      if (channel.isTextBased() && channel.viewable)
        channels.push({ id: channel.id, guild: guild.id, newest: channel.lastMessageId });
    }
  }
  for (const id of ingress.mentions ? waitingIn(door) : []) {
    if (channels.some((channel) => channel.id === id)) continue;
    const thread = (await bot.rest.get(Routes.channel(id)).catch(ifRefused)) as APIThreadChannel | undefined;
    if (thread?.guild_id) channels.push({ id, guild: thread.guild_id, newest: thread.last_message_id });
  }
  const known = memory.dms.all().flatMap((dm) => (dm.bot === bot.variable ? dm.user : []));
  for (const user of ingress.dm ? new Set([...bot.application.owners, ...config.allowed_user_ids, ...known]) : []) {
    const dm = await openDm(bot.rest, user).catch(ifRefused);
    if (dm) channels.push({ id: dm.id, newest: dm.last_message_id });
  }
  return channels;
}

/** Where unfinished work is followed in a server. The gateway leaves out a thread that has been archived meanwhile. */
function waitingIn({ team: { runtime }, memory }: Door): Set<string> {
  const work = listWork(runtime.store, { statuses: ["running", "blocked", "failed"], limit: MAX_WAITING });
  return new Set(
    [...work, ...listItems(runtime.store, ["blocked"], MAX_WAITING)].flatMap(({ id }) => {
      const card = memory.sent.get(memory.seats.get(id)?.card ?? "");
      if (!card?.guild) return [];
      return card.thread ? card.id : card.channel;
    }),
  );
}

async function readSince({ rest }: Bot, channel: Channel, after: bigint) {
  const messages: Message[] = [];
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const before = messages.at(-1)?.id;
    const query = new URLSearchParams({ limit: String(PAGE), ...(before && { before }) });
    const page = (await rest.get(Routes.channelMessages(channel.id), { query }).catch(ifRefused)) ?? [];
    const fresh = (page as Message[]).filter(({ id }) => BigInt(id) >= after);
    // Unlike the gateway's, these do not say which server they are from.
    messages.push(...fresh.map((message) => ({ ...message, guild_id: channel.guild })));
    if (fresh.length < PAGE) return { messages, whole: true };
  }
  return { messages, whole: false };
}
