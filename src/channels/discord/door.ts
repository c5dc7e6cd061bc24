import type { Commander } from "../../coordinator/coordinator.ts";
import type { Visitor } from "./access.ts";
import type { Bot, Bots } from "./bots.ts";
import type { Desk } from "./desk.ts";
import type { Inbox } from "./inbox.ts";

/** What turns Discord's events into entries of the inbox works with. */
export interface Door extends Pick<Desk, "memory" | "signal" | "redact"> {
  team: Commander;
  bots: Bots;
  inbox: Inbox;
  admits(bot: Bot, visitor: Visitor): Promise<boolean>;
}
