import { openCluster } from "../cluster/open-cluster.ts";
import type { Closable, Commander } from "../coordinator/coordinator.ts";
import { openDiscord } from "./discord/channel.ts";
import { openPublishing } from "./github/channel.ts";
import { openMarkdown } from "./markdown/channel.ts";
import { openWebhooks } from "./webhooks.ts";

/** Each opens only if it is configured, and loads its libraries only then. */
const CHANNELS: ((commander: Commander) => Closable | undefined | Promise<Closable | undefined>)[] = [
  // First, since the others may start work as soon as they are open.
  openCluster,
  openMarkdown,
  openWebhooks,
  openPublishing,
  openDiscord,
];

export async function attachChannels(commander: Commander): Promise<Closable[]> {
  const opened: Closable[] = [];
  try {
    for (const open of CHANNELS) opened.push(...[await open(commander)].filter((channel) => channel !== undefined));
    return opened;
  } catch (error) {
    await Promise.all(opened.map((channel) => channel.close()));
    throw error;
  }
}
