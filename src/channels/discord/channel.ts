import { existsSync } from "node:fs";
import { join } from "node:path";
import { DISCORD_CONFIG_FILE } from "../../config/workspace.ts";
import type { Closable, Commander } from "../../coordinator/coordinator.ts";
import { openOutbox } from "../../coordinator/outbox.ts";
import { startAnnouncing } from "./announce.ts";
import type { Post, Send } from "./post.ts";

/** Only the daemon connects. Any other writer stores what it has to say of followed work, for the daemon to send. */
export async function openDiscord(team: Commander): Promise<Closable | undefined> {
  const { runtime, daemon } = team;
  if (!existsSync(join(runtime.workspace.root, DISCORD_CONFIG_FILE))) return undefined;
  if (daemon) return (await import("./service.ts")).serveDiscord(team, daemon);
  const send: Send = (lane, key, payload) =>
    openOutbox<Post>(runtime, `discord-${lane}`).post({ key, work: null, payload });
  startAnnouncing({ team, send, home: () => undefined });
  return undefined;
}
