import type { Store } from "../../store/database.ts";
import { deleteMemo, listMemos, readMemo, writeMemo } from "../../store/memos.ts";
import type { Order } from "./order.ts";

/** Where a message goes. With no channel, or one that refuses it, it goes to the user's DMs. With neither, to the owner's. */
export interface Place {
  /** The bot's token variable. Without it, the first bot speaks. */
  bot?: string;
  channel?: string;
  guild?: boolean;
  user?: string;
  replyTo?: string;
}

/** Where a piece of work, or a backlog item, is followed. */
export interface Seat {
  /** The name of its progress message. */
  card: string;
  place: Place;
  note?: string;
  /** Changes whenever it starts or stops waiting, which puts the earlier buttons out of date. */
  stamp: number;
  /** The name of the message that has its current buttons. */
  prompt?: string;
}

export interface Sent {
  bot: string;
  channel: string;
  guild: boolean;
  id: string;
  digest: string;
  /** Whether a thread could be opened on it, once that has been tried. A thread has its first message's id. */
  thread?: boolean;
  /** The name of its last part, which has the buttons. */
  last?: string;
}

/** An accepted message or interaction, until it has been acted on. */
export interface Entry {
  id: string;
  place: Place;
  order: Order;
  files: { name: string; url: string; size: number }[];
  /** For a button: the work and the stamp that it was made for. */
  pressed?: { work: string; stamp: number; todo?: number };
  /** The work that reads its free text, and the ids that the parser may choose from. */
  parse?: { work: string; offered: string[] };
}

export type Memory = ReturnType<typeof memoryOf>;

/** All that Discord's channel keeps between runs. */
export function memoryOf(store: Store) {
  function shelf<Value>(name: string) {
    const keyOf = (key: string) => `discord/${name}/${key}`;
    return {
      get: (key: string) => readMemo<Value>(store, keyOf(key)),
      set: (key: string, value: Value) => writeMemo(store, keyOf(key), value),
      delete: (key: string) => deleteMemo(store, keyOf(key)),
      all: () => listMemos<Value>(store, `discord/${name}`),
    };
  }
  /** Our messages by name, so that each is sent once and then edited. */
  const sent = shelf<Sent>("sent");
  /** What each of our messages is about, by its id. It is empty for one that is about no work. */
  const topics = shelf<string>("topic");
  return {
    sent,
    topics,
    /** Both or neither, since a retry looks in the channel only for a message that has no topic. */
    record: (name: string, message: Sent, topic = "") =>
      store.transaction(() => {
        topics.set(message.id, topic);
        sent.set(name, message);
      }),
    seats: shelf<Seat>("seat"),
    inbox: shelf<Entry>("inbox"),
    /** The ids of everything that was ever accepted. */
    heard: shelf<true>("heard"),
    /** What each request became, by its author, channel, intent and scope. */
    asks: shelf<string>("ask"),
    /** By bot: when it first ran, and the time up to which it has seen every message. */
    marks: shelf<{ first: number; seen: number }>("mark"),
    /** By bot and user: the people it has had a DM from, since a bot cannot list its DMs. */
    dms: shelf<{ bot: string; user: string }>("dm"),
  };
}
