import type { Store } from "./database.ts";
import { appendJournal, readJournal } from "./journal.ts";

/** Texts too large for a work's state. They are kept as journals are: privately, and until the work has ended. */
export function openShelf(store: Store, work: string) {
  const keyOf = (name: string) => ({ work, session: `shelf:${name}` });
  return {
    /** Takes an object of texts by name, as JSON. */
    async shelve(json: string): Promise<void> {
      store.transaction(() => {
        for (const [name, text] of Object.entries(JSON.parse(json))) appendJournal(store, keyOf(name), [text]);
      });
    },
    shelved: async (name: string): Promise<unknown> => readJournal(store, keyOf(name)).at(-1) ?? null,
  };
}
