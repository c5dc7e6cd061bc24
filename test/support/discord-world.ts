/** The state and the permission rules of a small Discord: one server, its people, its bots and their channels. */

export const BITS = {
  ViewChannel: 1n << 10n,
  SendMessages: 1n << 11n,
  AttachFiles: 1n << 15n,
  ReadMessageHistory: 1n << 16n,
  CreatePublicThreads: 1n << 35n,
  SendMessagesInThreads: 1n << 38n,
};
const EPOCH = 1_420_070_400_000;

let sequence = 0;
export const snowflake = (time = Date.now()) => String((BigInt(time - EPOCH) << 22n) + BigInt(++sequence % (1 << 22)));

export function newWorld({ bots: count = 1, readsContent = true, team = false }) {
  const user = (username, more = {}) => ({ id: snowflake(), username, discriminator: "0", avatar: null, ...more });
  const people = Object.fromEntries(
    ["owner", "colleague", "member", "stranger", "invited", "reader"].map((name) => [name, user(name)]),
  );
  const bots = Array.from({ length: count }, (_, index) => ({
    user: user(`bot${index}`, { bot: true }),
    token: `token${index}.for-tests`,
    readsContent,
    commands: [],
  }));
  const role = (id, name, permissions) => ({ id, name, permissions: String(permissions), position: 0, color: 0 });
  const guildId = snowflake();
  const crew = role(snowflake(), "crew", 0n);
  // Discord gives each bot a role of its own name.
  for (const bot of bots) bot.role = { ...role(snowflake(), bot.user.username, 0n), tags: { bot_id: bot.user.id } };
  const everything = Object.values(BITS).reduce((all, bit) => all | bit);
  const guild = {
    id: guildId,
    name: "Acme",
    owner_id: people.owner.id,
    roles: [role(guildId, "@everyone", everything), crew, ...bots.map((bot) => bot.role)],
  };
  const channels = new Map();
  const addChannel = (fields) => {
    const channel = { id: snowflake(), last_message_id: null, ...fields };
    channels.set(channel.id, channel);
    return channel;
  };
  const text = (name) => addChannel({ type: 0, name, guild_id: guildId, permission_overwrites: [] });
  const teammate = (person, role, membership_state = 2) => ({ user: person, role, membership_state, team_id: "1" });

  return {
    ...people,
    bots,
    guild,
    crew,
    channels,
    general: text("general"),
    relay: text("tightship"),
    messages: [],
    addChannel,
    /** A new person, who has the crew's role. */
    join: () => user("member"),
    memberOf: (person) => ({
      user: person,
      roles: person.username === "member" ? [crew.id] : [],
      joined_at: "2020-01-01T00:00:00Z",
      flags: 0,
    }),
    personOf: (id) => [...Object.values(people), ...bots.map((bot) => bot.user)].find((person) => person.id === id),
    dmOf: (bot, person) =>
      [...channels.values()].find((channel) => channel.bot === bot.user.id && channel.recipients[0] === person) ??
      addChannel({ type: 1, bot: bot.user.id, recipients: [person] }),
    applicationOf: (bot) => ({
      id: bot.user.id,
      name: bot.user.username,
      bot: bot.user,
      flags: bot.readsContent ? 1 << 19 : 0,
      // A team's application is owned by a user that stands for the team.
      owner: team ? user("team1") : people.owner,
      team: team
        ? {
            id: "1",
            owner_user_id: people.owner.id,
            members: [
              teammate(people.owner, "admin"),
              teammate(people.colleague, "developer"),
              teammate(people.invited, "developer", 1),
              teammate(people.reader, "read_only"),
            ],
          }
        : null,
    }),
    deny: (channel, bot, name) =>
      channel.permission_overwrites.push({ id: bot.user.id, type: 1, allow: "0", deny: String(BITS[name]) }),
    /** A thread has its parent's permissions. */
    may(bot, channel, name) {
      if (!channel.guild_id) return channel.bot === bot.user.id;
      const { permission_overwrites: overwrites } = channels.get(channel.parent_id) ?? channel;
      return !overwrites.some(({ id, deny }) => id === bot.user.id && BigInt(deny) & BITS[name]);
    },
    /** Without the Message Content intent, a bot reads only DMs, mentions of itself and its own messages. */
    asSeenBy(bot, message, hasIntent) {
      const { guild_id } = channels.get(message.channel_id);
      const readable = hasIntent || !guild_id || [message.author, ...message.mentions].includes(bot.user);
      const { id, type, channel_id, author, mentions, mention_roles = [], message_reference, flags = 0 } = message;
      const { content = "", attachments = [], components = [] } = readable ? message : {};
      const timestamp = new Date().toISOString();
      return {
        id,
        type,
        channel_id,
        author,
        mentions,
        message_reference,
        flags,
        content,
        attachments,
        components,
        timestamp,
        mention_roles,
        embeds: [],
      };
    },
  };
}
