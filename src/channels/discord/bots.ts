import { EventEmitter, once } from "node:events";
import { type Client, Events, GatewayCloseCodes, type REST } from "discord.js";
import type { BotConfig, DiscordConfig } from "../../config/discord-config.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { type Application, badToken, fetchApplication, restFor } from "./api.ts";
import { closeClient, newClient } from "./gateway.ts";
import { keepTrying } from "./keep-trying.ts";

export interface Bot extends Omit<BotConfig, "token"> {
  application: Application;
  rest: REST;
  client: Client;
  online: boolean;
}

export interface Bots {
  /** Those that are connected now, in the config's order. */
  online(): Bot[];
  /** That bot, once it is connected. One that never will be is stood in for by the first that may. */
  speaker(variable: string | undefined): Promise<Bot>;
  /** Whether any has a token that Discord has not refused. */
  usable(): boolean;
  close(): Promise<void>;
}

interface Listener {
  signal: AbortSignal;
  warn(text: string): void;
  /** Called before it logs in. */
  listen(bot: Bot): void;
  /** Called for each new session. Unlike a resumed one, it is not sent what it missed. */
  ready(bot: Bot): void;
}

/** Connects in the background, and keeps trying for as long as Discord cannot be reached. */
export function connectBots({ apiUrl, bots: configs }: DiscordConfig, listener: Listener): Bots {
  const { signal, warn } = listener;
  const alive = new Map<string, Bot | undefined>(configs.map(({ variable }) => [variable, undefined]));
  const clients = new Set<Client>();
  const changes = new EventEmitter().setMaxListeners(0);

  function giveUp(variable: string, error: unknown): void {
    if (alive.delete(variable)) warn(`${messageOf(error)} Work goes on without this bot.`);
    changes.emit("change");
  }

  async function logIn({ token, ...config }: BotConfig): Promise<void> {
    const { variable } = config;
    const rest = restFor(apiUrl, { token, variable }, signal);
    const application = await fetchApplication(rest, variable);
    signal.throwIfAborted();
    const client = newClient(apiUrl, application, signal);
    const bot: Bot = { ...config, application, rest, client, online: false };
    const setOnline = (online: boolean) => {
      bot.online = online;
      changes.emit("change");
    };
    clients.add(client);
    alive.set(variable, bot);
    client.on(Events.ShardReconnecting, () => signal.aborted || setOnline(false));
    client.on(Events.ShardResume, () => setOnline(true));
    client.on(Events.ShardReady, () => {
      setOnline(true);
      listener.ready(bot);
    });
    client.on(Events.ShardDisconnect, ({ code }) => {
      bot.online = false;
      const reason = new Error(
        `Discord closed the connection of ${variable}: ${GatewayCloseCodes[code]}. See: tightship doctor.`,
      );
      giveUp(variable, code === GatewayCloseCodes.AuthenticationFailed ? badToken(variable) : reason);
    });
    listener.listen(bot);
    await client.login(token).catch((error) => {
      clients.delete(client);
      throw error;
    });
  }

  for (const config of configs) {
    const { variable } = config;
    const connect = () =>
      logIn(config).catch((error) => {
        if (error instanceof UsageError) giveUp(variable, error);
        if (alive.has(variable)) throw error;
      });
    const onFailure = (error: unknown) => warn(`${messageOf(error)}. Work goes on, and ${variable} keeps trying.`);
    void keepTrying(connect, { signal, onFailure });
  }
  return {
    online: () => [...alive.values()].filter((bot): bot is Bot => bot?.online === true),
    usable: () => alive.size > 0,
    async speaker(variable = "") {
      for (;;) {
        const bot = alive.has(variable) ? alive.get(variable) : [...alive.values()][0];
        if (bot?.online) return bot;
        await once(changes, "change", { signal });
      }
    },
    close: async () => void (await Promise.all([...clients].map(closeClient))),
  };
}
