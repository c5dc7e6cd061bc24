import { once } from "node:events";
import { createAdaptorServer } from "@hono/node-server";
import { expect, onTestFinished, vi } from "vitest";
import { openGateway } from "./discord-gateway.ts";
import { restApi } from "./discord-rest.ts";
import { BITS, newWorld, snowflake } from "./discord-world.ts";

export const until = (find, timeout = 60_000) => vi.waitUntil(find, { timeout, interval: 10 });

/**
 * A loopback Discord, and the people who use it. A channel takes 5 messages and 5 edits from a bot in `windowMs`.
 * Each of `faults` answers one request: `{ when: /POST .*messages/, skip, status, code, seconds, cut, after, meanwhile }`.
 * With `after: true` the request is carried out first. The test fails if the client breaks a documented rule.
 */
export async function startDiscord({ windowMs = 5_000, ...options } = {}) {
  const world = newWorld(options);
  const state = {
    ...{ requests: [], faults: [], violations: [], files: new Map(), interactions: new Map() },
    in: (channel) => world.messages.filter((message) => message.channel_id === channel.id),
    add(fields) {
      const message = { id: snowflake(), type: 0, mentions: [], attachments: [], components: [], ...fields };
      world.messages.push(message);
      const channel = world.channels.get(message.channel_id);
      channel.last_message_id = message.id;
      if (channel.thread_metadata) channel.thread_metadata.archived = false;
      gateway.message(message);
      return message;
    },
  };
  let port = 0;
  const url = (scheme = "http") => `${scheme}://127.0.0.1:${port}`;
  const app = restApi({ world, state, gateway: () => gateway, url, windowMs });
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false });
  const gateway = openGateway(server, world, () => url("ws"));
  const comeBack = () => once(server.listen(port, "127.0.0.1"), "listening");
  function goDown() {
    server.close();
    server.closeAllConnections();
    gateway.drop({ forget: true });
  }
  await comeBack();
  port = server.address().port;
  onTestFinished(() => {
    goDown();
    expect(state.violations).toEqual([]);
  });

  const upload = ([filename, content]) => {
    const id = snowflake();
    state.files.set(id, content);
    return { id, filename, size: Buffer.byteLength(content), url: `${url()}/files/${id}` };
  };
  const botOf = (user) => world.bots.find((bot) => bot.user === user);

  /** Resolves to the bot's response, which is `private` if only that person sees it. */
  function interact(person, bot, channel, fields) {
    const [id, token] = [snowflake(), snowflake()];
    const interaction = { bot, channel, at: performance.now() };
    state.interactions.set(token, interaction);
    const who = channel.guild_id
      ? { guild_id: channel.guild_id, member: { ...world.memberOf(person), permissions: "0" } }
      : { user: person };
    const held = Object.keys(BITS).filter((name) => channel.guild_id && world.may(bot, channel, name));
    const app_permissions = String(held.reduce((bits, name) => bits | BITS[name], 0n));
    const base = { id, token, application_id: bot.user.id, version: 1, entitlements: [], app_permissions };
    const where = { channel, channel_id: channel.id, authorizing_integration_owners: {} };
    gateway.toBot(bot, "INTERACTION_CREATE", { ...base, ...where, ...who, ...fields });
    return until(() => interaction.response, 10_000);
  }

  const discord = {
    ...world,
    ...state,
    ...gateway,
    goDown,
    comeBack,
    env: {
      DISCORD_API_URL: `${url()}/api`,
      ...Object.fromEntries(world.bots.map(({ token }, index) => [`BOT_${index}`, token])),
    },
    fromBots: () => world.messages.filter(({ author }) => botOf(author)),
    /** The first message of a bot that reads like this, once there is one. */
    shows: (pattern, channel) =>
      until(() =>
        discord.fromBots().find((one) => pattern.test(one.content) && (!channel || one.channel_id === channel.id)),
      ),
    /** A bot's reply to a person's message, once it is no longer the receipt. */
    answerTo: (message) =>
      until(() =>
        discord
          .fromBots()
          .find((one) => one.message_reference?.message_id === message.id && !/^Got it/.test(one.content)),
      ),
    say(person, channel, content, { files = {}, replyTo, ...fields } = {}) {
      const mentions = [...content.matchAll(/<@!?(\d+)>/g)].map(([, id]) => world.personOf(id));
      const reply = replyTo && { type: 19, message_reference: { message_id: replyTo.id } };
      const attachments = Object.entries(files).map(upload);
      return state.add({
        author: person,
        channel_id: channel.id,
        content,
        mentions,
        mention_roles: [...content.matchAll(/<@&(\d+)>/g)].map(([, id]) => id),
        attachments,
        at: performance.now(),
        ...reply,
        ...fields,
      });
    },
    dm: (person, content, more) => discord.say(person, world.dmOf(world.bots[0], person), content, more),
    mention: (person, content, more) =>
      discord.say(person, world.general, `<@${world.bots[0].user.id}> ${content}`, more),
    /** Only a command that was registered can be typed. */
    slash(person, path, values = {}, channel = world.general) {
      const [name, sub] = path.split(" ");
      const bot = world.bots.find(({ commands }) => commands.some((command) => command.name === name));
      const command = bot.commands.find((other) => other.name === name);
      const known = (sub ? command.options.find((option) => option.name === sub) : command).options;
      const attachments = {};
      const options = Object.entries(values).map(([name, value]) => {
        const { type } = known.find((option) => option.name === name);
        const file = type === 11 && upload(value);
        if (file) attachments[file.id] = file;
        return { name, type, value: file ? file.id : value };
      });
      const data = { id: command.id, type: 1, name, resolved: { attachments } };
      return interact(person, bot, channel, {
        type: 2,
        data: { ...data, options: sub ? [{ type: 1, name: sub, options }] : options },
      });
    },
    press(person, message, label, components = message.components) {
      const { custom_id } = components[0].components.find((button) => button.label.startsWith(label));
      const bot = botOf(message.author);
      const shown = world.asSeenBy(bot, { id: snowflake(), type: 0, mentions: [], ...message });
      return interact(person, bot, world.channels.get(message.channel_id), {
        type: 3,
        message: shown,
        data: { component_type: 2, custom_id },
      });
    },
    submit(person, form, value) {
      const components = form.components.map(({ component }) => ({
        type: 18,
        id: 1,
        component: { type: 4, id: 2, custom_id: component.custom_id, value },
      }));
      return interact(person, botOf(form.author), world.channels.get(form.channel_id), {
        type: 5,
        data: { custom_id: form.custom_id, components },
      });
    },
  };
  return discord;
}
