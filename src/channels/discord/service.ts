import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { basename } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { loadDiscordConfig } from "../../config/discord-config.ts";
import type { Closable, Commander } from "../../coordinator/coordinator.ts";
import type { Daemon } from "../../coordinator/handlers.ts";
import { messageOf } from "../../errors.ts";
import { isTracked } from "../../repo/checkout.ts";
import { maskView } from "../mask-view.ts";
import { refusalOf } from "./access.ts";
import { startAnnouncing } from "./announce.ts";
import { type Bot, connectBots } from "./bots.ts";
import type { Door } from "./door.ts";
import { openInbox } from "./inbox.ts";
import { keepTrying } from "./keep-trying.ts";
import { listenTo } from "./listen.ts";
import { advice, label } from "./markup.ts";
import { memoryOf, type Place } from "./memory.ts";
import { followProgress } from "./progress.ts";
import { relayHandOff } from "./relay.ts";
import { openSender } from "./sender.ts";
import { registerCommands } from "./slash.ts";

/** How long a daemon that is stopping goes on sending. The rest goes out at its next start. */
const FLUSH_MS = 3_000;
const MAX_WARNINGS = 200;

/** Returns before anything has connected, so that Discord being down never holds up the daemon. */
export async function serveDiscord(team: Commander, daemon: Daemon): Promise<Closable> {
  const { runtime } = team;
  const { store, workspace, clock } = runtime;
  const { env } = await runtime.settings();
  const config = await loadDiscordConfig({ workspace, env, isTracked: (file) => isTracked(file, env) });
  const { relay, startup, report } = config.channels;
  const memory = memoryOf(store);
  const [hearing, sending] = [new AbortController(), new AbortController()];
  setMaxListeners(0, hearing.signal, sending.signal);
  const tokens = config.bots.flatMap(({ token }) => token ?? []);
  const redact = (text: string) => tokens.reduce((rest, token) => rest.replaceAll(token, "[bot token]"), text);
  const log = (text: string) =>
    runtime.publish({ type: "notice", kind: "channel", work: "", text: `Discord: ${redact(text)}` });
  // Apart, so that a crowd of strangers cannot keep a fault out of the log.
  const [warn, noteStranger] = [onceEach(log), onceEach(log)];
  for (const { variable } of config.bots)
    if (!memory.marks.get(variable)) memory.marks.set(variable, { first: clock.now(), seen: clock.now() });

  const listeners = new Map<Bot, ReturnType<typeof listenTo>>();
  let greeted = false;
  const bots = connectBots(config, {
    signal: sending.signal,
    warn,
    listen: (bot) => listeners.set(bot, listenTo(door, bot, warn)),
    ready(bot) {
      void listeners.get(bot)?.recover();
      if (!greeted) greet();
    },
  });
  const sender = openSender(team, { bots, memory, warn }, sending.signal);
  const { send } = sender;
  const desk = { team, memory, send, redact, signal: hearing.signal };
  const door: Door = {
    ...desk,
    bots,
    inbox: openInbox(team, desk),
    async admits(bot, visitor) {
      const why = await refusalOf(bot, (await runtime.settings()).config, visitor);
      if (why) noteStranger(`The user ${visitor.user} was ignored, since ${why}.`);
      return why === undefined;
    },
  };

  /** With no channel, that is the DMs of the bot's owner. */
  function placeIn(channel: string | undefined): Place | undefined {
    if (!bots.usable()) return undefined;
    return channel ? { channel, guild: true } : {};
  }
  function tell(key: string, text: string, place = placeIn(startup)): void {
    if (place) send("relay", key, { name: key, place, subject: { type: "words", words: { text } } });
  }
  function greet(): void {
    greeted = true;
    const text = `Tightship ${manifest.version} is at work on **${label(basename(daemon.cwd), 60)}**. Mention me or send me a DM. Say \`help\` to see how.`;
    if (startup) tell(`startup/${clock.now()}`, text);
    void keepTrying(async () => registerCommands(await bots.speaker(undefined)), {
      signal: sending.signal,
      onFailure: (error) => warn(`The slash commands are not registered yet: ${messageOf(error)}`),
    });
  }

  startAnnouncing({ team, send, home: () => placeIn(report), reportChannel: report });
  runtime.onSave.add((change) => {
    const { work } = change;
    if (work.kind === "discovery" && work.needsApproval && work.todos?.length)
      tell(
        `found/${work.id}`,
        "The sourcer has proposed work, which waits for your approval. Say `backlog` to see it.",
        placeIn(report),
      );
    if (relay && bots.usable()) relayHandOff(store, send, change, { channel: relay, transport: daemon.relayTransport });
  });
  const stopProgress = followProgress(runtime, sender);
  // Such as a sprint that cannot start, which whoever was promised one would otherwise wait for in vain.
  const unsubscribe = runtime.subscribe(async (update) => {
    if (update.type !== "notice" || (update.kind !== "error" && update.kind !== "config")) return;
    const text = await maskView(update.text);
    const key = createHash("sha256")
      .update(`${Math.floor(clock.now() / 3_600_000)} ${text}`)
      .digest("base64url");
    if (!hearing.signal.aborted) tell(`notice/${key}`, `⚠️ ${advice(text)}`);
  });

  return {
    async close() {
      stopProgress();
      unsubscribe();
      for (const listener of listeners.values()) listener.mark();
      hearing.abort();
      await door.inbox.idle();
      const timer = setTimeout(() => sending.abort(), bots.online().length > 0 ? FLUSH_MS : 0);
      await sender.close();
      clearTimeout(timer);
      sending.abort();
      await bots.close();
    },
  };
}

function onceEach(log: (text: string) => void): (text: string) => void {
  const said = new Set<string>();
  return (text) => {
    if (said.size >= MAX_WARNINGS || said.has(text)) return;
    said.add(text);
    log(text);
  };
}
