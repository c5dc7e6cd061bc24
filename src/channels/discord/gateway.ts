import { setTimeout as sleep } from "node:timers/promises";
import { Client, Events, GatewayIntentBits, Options, SimpleShardingStrategy } from "discord.js";
import type { Application } from "./api.ts";

const GOODBYE_MS = 2_000;

/** A client that keeps servers, channels and roles, which permissions need, and no message, user or member. */
export function newClient(apiUrl: string, application: Application, signal: AbortSignal): Client {
  const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
  const onlySelf = { maxSize: 0, keepOverLimit: ({ id }: { id: string }) => id === application.botId };
  const client: Client = new Client({
    intents: [Guilds, GuildMessages, DirectMessages, ...(application.readsContent ? [MessageContent] : [])],
    rest: { api: apiUrl, retries: 0 },
    makeCache: Options.cacheWithLimits({
      ...{ MessageManager: 0, ReactionManager: 0, PresenceManager: 0, ThreadMemberManager: 0, VoiceStateManager: 0 },
      ...{ GuildEmojiManager: 0, GuildStickerManager: 0, UserManager: onlySelf, GuildMemberManager: onlySelf },
    }),
    ws: {
      // A shard that is destroyed between two attempts to reconnect goes on trying for ever: it keeps the process
      // alive, or knocks at the gateway after its client was replaced. Each attempt begins by asking for its
      // session, so that is where it is stopped. A destroyed client has no token.
      buildStrategy(manager) {
        const { retrieveSessionInfo } = manager.options;
        manager.options.retrieveSessionInfo = (shard) =>
          signal.aborted || client.token === null ? new Promise(() => {}) : retrieveSessionInfo(shard);
        return new SimpleShardingStrategy(manager);
      },
    },
  });
  // It reconnects by itself after any error that can be survived, and says so by ShardDisconnect after any other.
  return client.on(Events.Error, () => {});
}

export async function closeClient(client: Client): Promise<void> {
  await Promise.race([client.destroy(), sleep(GOODBYE_MS, undefined, { ref: false })]);
}
