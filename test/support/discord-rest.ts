import { Hono } from "hono";
import { commandProblem, messageProblem, modalProblem, pingsOf, rateLimiter } from "./discord-rules.ts";
import { snowflake } from "./discord-world.ts";

const DEADLINE_MS = 3_000;
/** The docs say "the past few minutes". */
const NONCE_MS = 120_000;

/** Discord's REST API, v10. What a correct client never sends is also listed in `state.violations`. */
export function restApi({ world, state, gateway, url, windowMs }) {
  const { channels, messages } = world;
  const globally = rateLimiter(50, 1_000);
  const byRoute = rateLimiter(5, windowMs);
  const refuse = (c, status, code, message) => c.json({ code, message }, status);
  const invalid = (c, problem) => {
    state.violations.push(`${c.req.method} ${c.req.path}: ${problem}`);
    return refuse(c, 400, 50035, "Invalid Form Body");
  };
  const limited = (seconds, headers) =>
    Response.json(
      { message: "You are being rate limited.", retry_after: seconds, global: false },
      { status: 429, headers: { "retry-after": String(Math.ceil(seconds)), ...headers } },
    );
  const shown = (c, message) => world.asSeenBy(c.get("bot"), message, c.get("bot").readsContent);

  async function readBody(c) {
    if (!c.req.header("content-type")?.startsWith("multipart/")) return { body: await c.req.json(), files: [] };
    const { payload_json, ...parts } = await c.req.parseBody();
    const read = async (file) => ({
      id: snowflake(),
      filename: file.name,
      size: file.size,
      url: "",
      text: await file.text(),
    });
    return { body: JSON.parse(payload_json), files: await Promise.all(Object.values(parts).map(read)) };
  }
  function create(bot, channel, body, attachments) {
    const type = body.message_reference ? 19 : 0;
    const at = performance.now();
    const more = { author: bot.user, pings: pingsOf(body), versions: [{ content: body.content, at }], at };
    return state.add({ ...body, ...more, type, channel_id: channel.id, attachments });
  }

  const app = new Hono();
  app.get("/files/:id", (c) =>
    state.files.has(c.req.param("id")) ? c.body(state.files.get(c.req.param("id"))) : c.notFound(),
  );
  const api = app.basePath("/api/v10");
  api.use(async (c, next) => {
    const line = `${c.req.method} ${c.req.path.slice("/api/v10".length)}`;
    state.requests.push(line);
    if (!/^DiscordBot \(/.test(c.req.header("user-agent"))) return invalid(c, "the User-Agent is not a bot's");
    const bot = world.bots.find(({ token }) => c.req.header("authorization") === `Bot ${token}`);
    if (!bot && !line.includes("/interactions/")) return refuse(c, 401, 0, "401: Unauthorized");
    c.set("bot", bot);
    if (bot && globally(bot.token).remaining < 0) return limited(1, { "x-ratelimit-global": "true" });
    const route = line.replace(/(?<!channels|guilds)\/\d+/g, "/:id");
    const { limit, remaining, seconds } = byRoute(`${bot?.token} ${route}`);
    const counted = /^(POST|PATCH) \/channels/.test(line);
    const headers = counted && {
      "x-ratelimit-limit": String(limit),
      "x-ratelimit-remaining": String(Math.max(remaining, 0)),
      "x-ratelimit-reset-after": String(seconds),
      "x-ratelimit-bucket": btoa(route.replace(/\d+/g, "")),
    };
    if (counted && remaining < 0) return limited(seconds, headers);
    const index = state.faults.findIndex((fault) => fault.when.test(line) && !(fault.skip-- > 0));
    const [fault] = index < 0 ? [] : state.faults.splice(index, 1);
    if (!fault || fault.after) await next();
    await fault?.meanwhile?.();
    if (fault?.cut) c.env.incoming.socket.destroy();
    if (fault?.status === 429) c.res = limited(fault.seconds, { "x-ratelimit-scope": "shared" });
    else if (fault?.code) c.res = Response.json({ code: fault.code, message: "Refused" }, { status: fault.status });
    else if (fault?.status || fault?.cut) c.res = new Response("upstream error", { status: fault.status ?? 502 });
    for (const [name, value] of Object.entries(headers || {})) c.header(name, value);
  });

  const sessionLimit = { total: 1000, remaining: 999, reset_after: 1, max_concurrency: 1 };
  api.get("/gateway/bot", (c) => c.json({ url: url("ws"), shards: 1, session_start_limit: sessionLimit }));
  api.get("/applications/@me", (c) => c.json(world.applicationOf(c.get("bot"))));
  api.get("/applications/:id/commands", (c) => c.json(c.get("bot").commands));
  api.put("/applications/:id/commands", async (c) => {
    const commands = await c.req.json();
    const problem = commands.map(commandProblem).find(Boolean);
    if (problem) return invalid(c, problem);
    c.get("bot").commands = commands.map((command) => ({ id: snowflake(), type: 1, ...command }));
    return c.json(c.get("bot").commands);
  });
  api.get("/users/@me/guilds", (c) => c.json([{ id: world.guild.id, name: world.guild.name }]));
  api.post("/users/@me/channels", async (c) => {
    const person = world.personOf((await c.req.json()).recipient_id);
    return person ? c.json(world.dmOf(c.get("bot"), person)) : refuse(c, 400, 50033, "Invalid Recipient(s)");
  });
  api.get("/guilds/:id", (c) => c.json(world.guild));
  api.get("/guilds/:id/channels", (c) => c.json([...channels.values()].filter(({ type }) => type === 0)));
  api.get("/guilds/:id/members/:user", (c) => c.json(world.memberOf(world.personOf(c.req.param("user")))));

  api.use("/channels/:channel/*", (c, next) => {
    const channel = channels.get(c.req.param("channel"));
    if (!channel) return refuse(c, 404, 10003, "Unknown Channel");
    c.set("channel", channel);
    c.set("may", (name) => world.may(c.get("bot"), channel, name));
    return c.get("may")("ViewChannel") ? next() : refuse(c, 403, 50001, "Missing Access");
  });
  api.get("/channels/:channel", (c) => c.json(c.get("channel")));
  api.patch("/channels/:channel", async (c) => {
    const { thread_metadata: thread } = c.get("channel");
    if (!thread || thread.locked || !c.get("may")("SendMessages")) return refuse(c, 403, 50013, "Missing Permissions");
    thread.archived = (await c.req.json()).archived;
    return c.json(c.get("channel"));
  });
  api.get("/channels/:channel/messages", (c) => {
    const { before, after, limit = "50" } = c.req.query();
    if (Number(limit) > 100 || (before && after)) return invalid(c, "the page is not one that Discord gives");
    const inRange = ({ id }) => (!before || BigInt(id) < BigInt(before)) && (!after || BigInt(id) > BigInt(after));
    const all = c.get("may")("ReadMessageHistory") ? state.in(c.get("channel")).filter(inRange) : [];
    const page = after ? all.slice(0, Number(limit)) : all.slice(-Number(limit));
    return c.json(page.reverse().map((message) => shown(c, message)));
  });
  api.post("/channels/:channel/messages", async (c) => {
    const [bot, channel, may] = [c.get("bot"), c.get("channel"), c.get("may")];
    const { body, files } = await readBody(c);
    if (
      !may(channel.type === 11 ? "SendMessagesInThreads" : "SendMessages") ||
      (files.length > 0 && !may("AttachFiles"))
    )
      return refuse(c, 403, 50013, "Missing Permissions");
    if (channel.thread_metadata?.locked) return refuse(c, 403, 160005, "Thread is locked");
    if (body.message_reference && !may("ReadMessageHistory"))
      return refuse(c, 400, 160002, "Cannot reply without permission to read message history");
    const problem = messageProblem(body, files);
    if (problem) return invalid(c, problem);
    const isTwin = ({ author, nonce, at }) =>
      author === bot.user && nonce === body.nonce && performance.now() - at < NONCE_MS;
    const twin = body.enforce_nonce && messages.find(isTwin);
    return c.json(shown(c, twin || create(bot, channel, body, files)));
  });
  api.use("/channels/:channel/messages/:message/*", (c, next) => {
    c.set(
      "message",
      state.in(c.get("channel")).find(({ id }) => id === c.req.param("message")),
    );
    return c.get("message") ? next() : refuse(c, 404, 10008, "Unknown Message");
  });
  api.patch("/channels/:channel/messages/:message", async (c) => {
    if (c.get("channel").thread_metadata?.archived) return refuse(c, 400, 50083, "Thread is archived");
    const message = c.get("message");
    const { body, files } = await readBody(c);
    const problem =
      message.author === c.get("bot").user ? messageProblem(body, files, true) : "it is another's message";
    if (problem) return invalid(c, problem);
    message.versions.push({ content: body.content ?? message.content, at: performance.now() });
    message.pings.push(...pingsOf(body));
    return c.json(
      shown(c, Object.assign(message, body, { attachments: body.attachments ? files : message.attachments })),
    );
  });
  api.post("/channels/:channel/messages/:message/threads", async (c) => {
    const [{ id }, parent, { name }] = [c.get("message"), c.get("channel"), await c.req.json()];
    if (parent.type !== 0) return refuse(c, 400, 50024, "Cannot execute action on this channel type");
    if (!c.get("may")("CreatePublicThreads")) return refuse(c, 403, 50013, "Missing Permissions");
    if (channels.has(id)) return refuse(c, 400, 160004, "A thread has already been created for this message");
    if (!name || name.length > 100) return invalid(c, "a thread's name has 1 to 100 characters");
    const thread = world.addChannel({
      id,
      type: 11,
      name,
      guild_id: parent.guild_id,
      parent_id: parent.id,
      thread_metadata: { archived: false, locked: false },
    });
    for (const bot of world.bots) gateway().toBot(bot, "THREAD_CREATE", thread);
    return c.json(thread, 201);
  });

  api.post("/interactions/:id/:token/callback", async (c) => {
    const interaction = state.interactions.get(c.req.param("token"));
    if (!interaction || performance.now() - interaction.at > DEADLINE_MS) {
      state.violations.push("an interaction was not answered within 3 seconds");
      return refuse(c, 404, 10062, "Unknown interaction");
    }
    if (interaction.response) return refuse(c, 400, 40060, "Interaction has already been acknowledged.");
    const { type, data } = await c.req.json();
    const problem = type === 9 ? modalProblem(data) : messageProblem(data, []);
    if (problem) return invalid(c, problem);
    const { bot, channel } = interaction;
    const message = type === 4 && !(data.flags & 64) ? create(bot, channel, data, []) : undefined;
    interaction.response = message ?? { ...data, private: true, author: bot.user, channel_id: channel.id };
    if (c.req.query("with_response") !== "true") return c.body(null, 204);
    return c.json({
      interaction: { id: c.req.param("id") },
      resource: { type, message: message && world.asSeenBy(bot, message) },
    });
  });
  app.notFound((c) => invalid(c, "there is no such route"));
  return app;
}
