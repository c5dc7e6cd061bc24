import { randomUUID } from "node:crypto";
import { WebSocketServer } from "ws";

const INTENTS = { guilds: 1 << 0, guildMessages: 1 << 9, directMessages: 1 << 12, messageContent: 1 << 15 };
const HEARTBEAT_MS = 41_250;

/** Discord's gateway: HELLO, heartbeats, IDENTIFY and READY, and a RESUME that replays what was missed. */
export function openGateway(server, world, url) {
  const sessions = new Set();
  const sockets = new WebSocketServer({ server, maxPayload: 4_096, verifyClient });
  const counts = { identifies: 0, resumes: 0 };
  /** The HTTP statuses that the next handshakes are answered with. */
  const handshakeFaults = [];
  let handshakes = 0;

  function verifyClient(_request, answer) {
    handshakes++;
    answer(handshakeFaults.length === 0, handshakeFaults.shift());
  }

  function dispatch(session, t, d) {
    const packet = JSON.stringify({ op: 0, s: session.log.length + 1, t, d });
    session.log.push(packet);
    session.socket?.send(packet);
  }

  function identify(socket, { token, intents }) {
    const bot = world.bots.find((other) => other.token === token);
    if (!bot) return socket.close(4004, "Authentication failed");
    if (intents & INTENTS.messageContent && !bot.readsContent) return socket.close(4014, "Disallowed intent(s).");
    const session = { id: randomUUID(), bot, intents, socket, log: [] };
    sessions.add(session);
    counts.identifies++;
    const { guild } = world;
    dispatch(session, "READY", {
      ...{ v: 10, user: bot.user, session_id: session.id, resume_gateway_url: url() },
      ...{ guilds: [{ id: guild.id, unavailable: true }], application: { id: bot.user.id, flags: 0 } },
    });
    if (!(intents & INTENTS.guilds)) return;
    const all = [...world.channels.values()];
    dispatch(session, "GUILD_CREATE", {
      ...guild,
      ...{ unavailable: false, members: [world.memberOf(bot.user)], emojis: [], stickers: [] },
      channels: all.filter(({ type }) => type === 0),
      threads: all.filter(
        (one) => one.type === 11 && !one.thread_metadata.archived && world.may(bot, one, "ViewChannel"),
      ),
    });
  }

  function resume(socket, { token, session_id, seq }) {
    const session = [...sessions].find(({ id, bot }) => id === session_id && bot.token === token);
    if (!session) return socket.send(JSON.stringify({ op: 9, d: false }));
    counts.resumes++;
    session.socket = socket;
    for (const packet of session.log.slice(seq)) socket.send(packet);
    dispatch(session, "RESUMED", {});
  }

  sockets.on("connection", (socket) => {
    socket.on("error", () => {});
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: HEARTBEAT_MS } }));
    socket.on("message", (data) => {
      const { op, d } = JSON.parse(String(data));
      if (op === 1) socket.send(JSON.stringify({ op: 11 }));
      if (op === 2) identify(socket, d);
      if (op === 6) resume(socket, d);
    });
    socket.on("close", (code) => {
      for (const session of [...sessions].filter((other) => other.socket === socket)) {
        session.socket = undefined;
        if (code === 1000 || code === 1001) sessions.delete(session);
      }
    });
  });

  return {
    counts,
    handshakeFaults,
    handshakes: () => handshakes,
    closeWith(code) {
      for (const socket of sockets.clients) socket.close(code);
      if ([4003, 4007, 4009].includes(code)) sessions.clear();
    },
    connected: () => [...sessions].filter(({ socket }) => socket).length,
    /** Cuts every connection. A session that is `forgotten` cannot be resumed. */
    drop({ forget = false } = {}) {
      for (const session of sessions) session.socket = undefined;
      for (const socket of sockets.clients) socket.terminate();
      if (forget) sessions.clear();
    },
    toBot(bot, t, d) {
      for (const session of sessions) if (session.bot === bot) dispatch(session, t, d);
    },
    message(message) {
      const channel = world.channels.get(message.channel_id);
      const { guild_id } = channel;
      const { user: _, ...member } = world.memberOf(message.author);
      for (const session of sessions) {
        const { bot, intents } = session;
        if (!(intents & (guild_id ? INTENTS.guildMessages : INTENTS.directMessages))) continue;
        if (!world.may(bot, channel, "ViewChannel")) continue;
        const seen = world.asSeenBy(bot, message, intents & INTENTS.messageContent);
        dispatch(session, "MESSAGE_CREATE", {
          ...seen,
          channel_type: channel.type,
          ...(guild_id && { guild_id, member }),
        });
      }
    },
  };
}
