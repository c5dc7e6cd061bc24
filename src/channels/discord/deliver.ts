import { createHash } from "node:crypto";
import { type APIMessage, MessageFlags, RESTJSONErrorCodes, type RequestData, Routes, SnowflakeUtil } from "discord.js";
import { messageOf } from "../../errors.ts";
import { ifRefused, openDm } from "./api.ts";
import type { Bot, Bots } from "./bots.ts";
import { buttonRows } from "./buttons.ts";
import type { Memory, Sent } from "./memory.ts";
import type { Post, Words } from "./post.ts";
import { splitMessage } from "./split.ts";

/** Discord's 2,000, less room for a mention and a note. */
const PART_LENGTH = 1_900;
const MAX_PARTS = 4;
const MAX_FILE_LENGTH = 2_000_000;
const CLOCK_SLACK_MS = 5 * 60_000;

export interface Courier {
  bots: Bots;
  memory: Memory;
  warn(text: string): void;
}

/** One try at one post. `since` is set if an earlier try, made after that time, may have arrived. */
export interface Delivery {
  post: Post;
  key: string;
  since?: number;
}

interface Target {
  bot: Bot;
  channel: string;
  guild: boolean;
  replyTo?: string;
}

const hash = (...values: unknown[]) => createHash("sha256").update(JSON.stringify(values)).digest("base64url");

/** Makes Discord show these words, whatever part of them an earlier try got there. */
export async function deliver(courier: Courier, delivery: Delivery, words: Words): Promise<void> {
  const { name, under } = delivery.post;
  const parts = splitMessage(words.text, PART_LENGTH);
  const files = words.file ? [words.file] : [];
  if (parts.length > MAX_PARTS) {
    parts.splice(1, parts.length, "-# The whole text is in the file.");
    files.unshift({ name: "message.md", text: words.text });
  }
  const texts = parts.length === 2 && parts.join("\n").length <= PART_LENGTH + 50 ? [parts.join("\n")] : parts;
  const nameOf = (index: number) => (index === 0 ? name : `${name}#${index + 1}`);
  for (const [index, text] of texts.entries()) {
    const last = index === texts.length - 1;
    const post = { ...delivery.post, name: nameOf(index), ping: delivery.post.ping && index === 0 };
    const part = { ...words, text, buttons: last ? words.buttons : [] };
    await put(courier, { ...delivery, post }, part, last ? files : [], nameOf(texts.length - 1));
  }
  if (words.thread && !under) await openThread(courier, name, words.thread);
}

export async function removeButtons({ bots, memory }: Courier, name: string): Promise<void> {
  const sent = memory.sent.get(memory.sent.get(name)?.last ?? name);
  // A button that stays behind says that it is out of date when it is pressed.
  if (sent) await edit(bots, sent, { body: { components: [] } });
}

/** Undefined if Discord refuses. A new message wakes an archived thread, but an edit has to do that itself. */
async function edit(bots: Bots, { bot, channel, id }: Sent, request: RequestData): Promise<unknown> {
  const { rest } = await bots.speaker(bot);
  const patch = () => rest.patch(Routes.channelMessage(channel, id), request);
  return patch()
    .catch(async (error) => {
      if (error.code !== RESTJSONErrorCodes.InvalidActionOnArchivedThread) throw error;
      await rest.patch(Routes.channel(channel), { body: { archived: false } });
      return patch();
    })
    .catch(ifRefused);
}

async function put(
  courier: Courier,
  { post, key, since }: Delivery,
  words: Words,
  attached: NonNullable<Words["file"]>[],
  last: string,
): Promise<void> {
  const { bots, memory } = courier;
  const digest = hash(words.text, words.buttons ?? []);
  const body = {
    content: words.text,
    components: buttonRows(words.buttons ?? []),
    allowed_mentions: { parse: [] },
    // An edit drops each file that this does not list, even one that it uploads.
    attachments: attached.map(({ name }, id) => ({ id, filename: name })),
  };
  const files = attached.map(({ name, text }) => ({ name, data: Buffer.from(text.slice(0, MAX_FILE_LENGTH)) }));
  const record = (sent: Omit<Sent, "digest">) => memory.record(post.name, { ...sent, digest, last }, words.topic);

  const sent = memory.sent.get(post.name);
  if (sent?.digest === digest) return;
  if (sent && (await edit(bots, sent, { body, files }))) return record(sent);
  if (post.editOnly) return;

  let refusal: unknown;
  for await (const target of targetsOf(courier, post, words.role)) {
    const { bot, channel, guild, replyTo } = target;
    const users = post.ping && guild && post.place.user ? [post.place.user] : [];
    const message = {
      ...body,
      content: [...users.map((user) => `<@${user}>`), words.text].join(" "),
      allowed_mentions: { parse: [], users, replied_user: false },
      message_reference: replyTo && { message_id: replyTo, fail_if_not_exists: false },
      flags: MessageFlags.SuppressEmbeds | (post.silent ? MessageFlags.SuppressNotifications : 0),
      nonce: hash(key, post.name).slice(0, 25),
      enforce_nonce: true,
    };
    try {
      const { id } =
        (since && (await findUnrecorded(courier, target, message.content, since))) ||
        ((await bot.rest.post(Routes.channelMessages(channel), { body: message, files })) as APIMessage);
      if (refusal && !guild && post.place.guild) courier.warn(`${messageOf(refusal)} It went to a DM instead.`);
      return record({ bot: bot.variable, channel, guild, id });
    } catch (error) {
      ifRefused(error);
      refusal = new Error(
        `${bot.application.name} may not post in the channel ${channel}: ${messageOf(error)}. See: tightship doctor.`,
      );
    }
  }
  courier.warn(`${messageOf(refusal ?? "A message has nowhere to go.")} The message was given up.`);
}

/** Where the post should go, and then where it may go if that is refused. */
async function* targetsOf({ bots, memory }: Courier, { place, under }: Post, role?: string): AsyncGenerator<Target> {
  const card = under === undefined ? undefined : memory.sent.get(under);
  const { channel, guild = false } = card ?? place;
  const bot = await bots.speaker((card ?? place).bot);
  const own = bots.online().find((other) => other !== bot && role !== undefined && other.roles.includes(role));
  const open = card?.thread ? card.id : card ? undefined : channel;
  if (own && guild && open) yield { bot: own, channel: open, guild };
  if (card?.thread) yield { bot, channel: card.id, guild };
  const replyTo = card?.id ?? place.replyTo;
  if (channel && replyTo) yield { bot, channel, guild, replyTo };
  if (channel) yield { bot, channel, guild };
  const user = place.user ?? (place.channel ? undefined : bot.application.owners[0]);
  const dm = user && (await openDm(bot.rest, user).catch(ifRefused));
  if (dm && dm.id !== channel) yield { bot, channel: dm.id, guild: false };
}

/** Discord remembers a nonce for only a few minutes, so after a longer outage the channel itself is the record. */
async function findUnrecorded({ memory }: Courier, target: Target, content: string, since: number) {
  const { bot, channel, replyTo } = target;
  const after = SnowflakeUtil.generate({ timestamp: since - CLOCK_SLACK_MS }).toString();
  const query = new URLSearchParams({ after, limit: "100" });
  const recent = await bot.rest.get(Routes.channelMessages(channel), { query }).catch(ifRefused);
  // Below its first line, a progress message may have changed since.
  const opening = (text: string) => text.trim().split("\n", 1)[0];
  return (recent as APIMessage[] | undefined)?.find(
    (message) =>
      message.author.id === bot.application.botId &&
      opening(message.content) === opening(content) &&
      (message.message_reference?.message_id ?? replyTo) === replyTo &&
      memory.topics.get(message.id) === undefined,
  );
}

/** There is none in a DM, inside another thread, or without the permission. What would go there replies to the message. */
async function openThread({ bots, memory, warn }: Courier, name: string, title: string): Promise<void> {
  const sent = memory.sent.get(name);
  if (!sent?.guild || sent.thread !== undefined) return;
  const { rest, application } = await bots.speaker(sent.bot);
  const thread = await rest.post(Routes.threads(sent.channel, sent.id), { body: { name: title } }).then(
    () => true,
    (error) => {
      ifRefused(error);
      if (error.status === 403)
        warn(`${application.name} may not open threads in the channel ${sent.channel}. See: tightship doctor`);
      return error.code === RESTJSONErrorCodes.ThreadAlreadyCreatedForMessage;
    },
  );
  memory.sent.set(name, { ...sent, thread });
}
