import { GatewayDispatchEvents } from "discord.js";
import { messageOf } from "../../errors.ts";
import { inTurn } from "../../repo/in-turn.ts";
import type { Bot } from "./bots.ts";
import { catchUp } from "./catch-up.ts";
import type { Door } from "./door.ts";
import { hearInteraction } from "./interactions.ts";
import { keepTrying } from "./keep-trying.ts";
import { hearMessage, type Message } from "./messages.ts";

/** How stale the stored mark may get, and so about how far back a crash makes the next start read. */
const MARK_MS = 60_000;

/** Hears one bot's messages in the order in which they were written, those of its downtime first. */
export function listenTo(door: Door, bot: Bot, warn: (text: string) => void) {
  const { memory, signal, team } = door;
  const { clock, workspace } = team.runtime;
  const key = `discord ${workspace.root} ${bot.variable}`;
  /** The catch-ups that are owed. Until there are none, the mark must stay where it is. */
  let owed = 0;
  let marked = 0;

  function mark(): void {
    if (owed > 0 || !bot.online || marked === 0) return;
    marked = clock.now();
    memory.marks.set(bot.variable, { first: memory.marks.get(bot.variable)?.first ?? marked, seen: marked });
  }

  function recover(): Promise<void> {
    owed++;
    async function read(): Promise<void> {
      await inTurn(key, () => catchUp(door, bot, warn));
      signal.throwIfAborted();
      owed--;
      marked = clock.now();
      mark();
    }
    const onFailure = (error: unknown) => warn(`Cannot read the messages that were missed yet: ${messageOf(error)}`);
    return keepTrying(read, { signal, onFailure });
  }

  bot.client.ws.on(GatewayDispatchEvents.MessageCreate, (message: Message) => {
    inTurn(key, async () => {
      if (signal.aborted) return;
      await hearMessage(door, bot, message);
      if (clock.now() - marked > MARK_MS) mark();
    }).catch(recover);
  });
  bot.client.ws.on(GatewayDispatchEvents.InteractionCreate, (interaction) => {
    hearInteraction(door, bot, interaction).catch((error) =>
      warn(`An interaction was not answered: ${messageOf(error)}`),
    );
  });
  return { recover, mark };
}
