import type { Store } from "./database.ts";
import { appendJournal, readJournal } from "./journal.ts";

/** Texts too large for a work's state. They are kept as journals are: privately, and until the work has ended. */

export function shelve(store: Store, work: string, texts: Record<string, unknown>): void {
  store.transaction(() => {
    for (const [name, text] of Object.entries(texts)) appendJournal(store, { work, session: `shelf:${name}` }, [text]);
  });
}

export function readShelf<Text>(store: Store, work: string, name: string): Text | undefined {
  return readJournal(store, { work, session: `shelf:${name}` }).at(-1) as Text | undefined;
}
