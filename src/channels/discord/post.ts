import type { WorkView } from "../../ui/work-view.ts";
import type { Place } from "./memory.ts";
import type { Question } from "./questions.ts";

export interface Button {
  action: "confirm" | "changes" | "answer" | "resume" | "cap" | "offer_cancel" | "cancel";
  label: string;
  work: string;
  stamp?: number;
  cap?: number;
  /** For the answer to a question: its todo, or 0. The stamp is then that question's turn. */
  todo?: number;
}

/** A message as it will look. Its text is already escaped, and may be longer than one message holds. */
export interface Words {
  text: string;
  buttons?: Button[];
  file?: { name: string; text: string };
  /** The work that a reply to it is about, or `WORK#TODO`. */
  topic?: string;
  /** Its role's own bot says it, if there is one. */
  role?: string;
  /** The name of the thread that is opened on it. */
  thread?: string;
}

/** What is stored is the facts. They become words as the message is sent, so a late edit is never a stale one. */
export type Subject =
  | { type: "words"; words: Words }
  | { type: "card"; id: string }
  | { type: "stop"; work: WorkView; stamp: number; advisable: boolean; cap?: number }
  | { type: "question"; work: string; question: Question; several: boolean }
  | { type: "hand_offs"; work: string; todo?: number | null }
  | { type: "envelope"; work: string; job: string; result: unknown }
  | { type: "no_buttons" };

export interface Post {
  /** A second post with the same name edits the first. */
  name: string;
  place: Place;
  subject: Subject;
  /** The name of a progress message, in whose thread it goes. */
  under?: string;
  /** The one mention that may ping: the person who asked for the work. */
  ping?: boolean;
  silent?: boolean;
  editOnly?: boolean;
}

/** Each lane keeps its own order, so that a rate limit on one never holds up a receipt. */
export const LANES = ["replies", "progress", "relay"] as const;

/** A second post with the same key is dropped. */
export type Send = (lane: (typeof LANES)[number], key: string, post: Post) => void;
