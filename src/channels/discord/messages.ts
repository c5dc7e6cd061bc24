import { type APIMessage, MessageType } from "discord.js";
import { findItem } from "../../store/backlog.ts";
import type { Store } from "../../store/database.ts";
import { findWork, loadWork } from "../../store/work.ts";
import { isFinal } from "../../workflow/work.ts";
import { fileOf } from "./attachments.ts";
import type { Bot } from "./bots.ts";
import type { Door } from "./door.ts";
import { type Order, type Topic, unclear } from "./order.ts";
import { readMessage } from "./phrases.ts";
import { questionsOf, takesAdvice } from "./questions.ts";

export type Message = APIMessage & { guild_id?: string; member?: { roles: string[] } };

const UNREADABLE =
  "I cannot read that, because the bot's Message Content intent is off. Mention me in it, or use the buttons.";

/** Takes a message in if it is meant for the team and its author may command it. Every bot that sees it calls this. */
export async function hearMessage(door: Door, bot: Bot, message: Message): Promise<void> {
  const { team, memory } = door;
  const { id, author, channel_id: channel, guild_id: guild, mentions, mention_roles: roles, attachments } = message;
  const spoken = message.type === MessageType.Default || message.type === MessageType.Reply;
  if (author.bot || message.webhook_id || !spoken || memory.heard.get(id)) return;

  const repliedTo = message.message_reference?.message_id;
  const quoted = repliedTo === undefined ? undefined : memory.topics.get(repliedTo);
  const topic = topicOf(team.runtime.store, quoted || memory.topics.get(channel));
  const named = !guild || mentions.some((user) => user.id === bot.application.botId);
  // Typing a bot's name offers its role too, which looks the same.
  const roleOf = ({ client, application }: Bot) =>
    client.guilds.cache.get(guild ?? "")?.roles.botRoleFor(application.botId)?.id;
  const blank = message.content === "" && attachments.length === 0;
  if (!named && !roles.includes(roleOf(bot) ?? "")) {
    // People also talk to each other in a thread, and go on doing so when its work has ended.
    const toOthers = mentions.length + roles.length > 0 || (repliedTo !== undefined && quoted === undefined);
    if (!topic?.open || toOthers) return;
    if (blank && door.bots.online().some(({ application }) => application.readsContent)) return;
  }
  if (!(await door.admits(bot, { user: author.id, guild, roles: message.member?.roles }))) return;

  const ours = [
    ...mentions.filter((user) => user.bot).map((user) => user.id),
    ...[bot, ...door.bots.online()].map(roleOf),
  ];
  const text = door
    .redact(message.content)
    .replace(/<@[!&]?(\d+)>,?/g, (all, id) => (ours.includes(id) ? "" : all))
    .trim();
  const files = attachments.map(fileOf);
  let order: Order = named || !blank ? readMessage(text, topic) : unclear(UNREADABLE);
  if (text === "" && files.length > 0) {
    const isText = files.length === 1 && files[0]?.name === "message.txt";
    order = isText ? { type: "free_text", text, topic } : unclear("Send that again, with what you want done with it.");
  }
  if (!guild) memory.dms.set(`${bot.variable}/${author.id}`, { bot: bot.variable, user: author.id });
  const place = { bot: bot.variable, channel, guild: Boolean(guild), user: author.id, replyTo: id };
  door.inbox.accept({ id, place, order, files });
}

function topicOf(store: Store, stored: string | undefined): (Topic & { open: boolean }) | undefined {
  const [id, number] = stored?.split("#") ?? [];
  if (!id) return undefined;
  const status = findItem(store, id)?.status;
  if (status)
    return { id, open: !["done", "dropped"].includes(status), waitsFor: status === "blocked" ? "answer" : undefined };
  const row = findWork(store, id);
  if (!row || isFinal(row.status)) return { id, open: false };
  if (row.cause === "confirmation") return { id, open: true, waitsFor: "confirmation" };
  const work = loadWork(store, id);
  const questions = questionsOf(work).length;
  const todo = Number(number) || undefined;
  if (questions > 1 && !todo) return { id, open: true, waitsFor: "answers" };
  return { id, todo, open: true, waitsFor: questions > 0 || takesAdvice(work) ? "answer" : undefined };
}
