import type { Command } from "../../coordinator/commands.ts";
import type { RunOptions } from "../../workflow/run-options.ts";

/** These ask for an answer and no change, so they run at once. */
const ANSWER_INTENTS = ["plan", "design", "architect", "qa"] as const;
export const WORK_INTENTS = ["route", "implement", ...ANSWER_INTENTS] as const;

export interface Ask {
  type: "ask";
  intent: (typeof WORK_INTENTS)[number];
  scope: string;
  body: string;
  urgent: boolean;
  /** It runs as a request of its own, with these options, and not through the backlog. */
  now?: RunOptions;
}

export interface Look {
  type: "look";
  at: "team" | "work" | "report" | "sprint" | "goal" | "backlog" | "list" | "cost" | "help";
  id?: string;
}

/** What a person asked for, whether by a message, a slash command or a button. */
export type Order =
  | Ask
  | Look
  | { type: "command"; command: Command }
  | { type: "review"; target: string }
  /** A cancel cannot be undone, so one that may not have been meant is asked about. */
  | { type: "offer_cancel"; id: string }
  /** With no text, the message is in its one file. */
  | { type: "free_text"; text: string; topic?: Topic }
  | { type: "unclear"; why: string };

/** The work whose thread a message is in, or whose message it replies to. */
export interface Topic {
  id: string;
  /** The todo whose question the message replies to. */
  todo?: number;
  waitsFor?: "answer" | "answers" | "confirmation";
}

export const run = (command: Command): Order => ({ type: "command", command });
export const look = (at: Look["at"], id?: string): Look => ({ type: "look", at, id });
export const unclear = (why: string): Order => ({ type: "unclear", why });

export function ask(text: string, fields: Partial<Ask> = {}): Ask {
  return { type: "ask", intent: "implement", scope: text, body: "", urgent: false, ...fields };
}
