import type { Store } from "./database.ts";
import { findWork } from "./work.ts";

export interface SessionKey {
  work: string;
  session: string;
}

export function readJournal(store: Store, key: SessionKey): unknown[] {
  return store
    .all<{ entry: string }>(
      "SELECT entry FROM journal WHERE work = ? AND session = ? ORDER BY position",
      key.work,
      key.session,
    )
    .map((row) => JSON.parse(row.entry));
}

export function journalLength(store: Store, key: SessionKey): number {
  const sql = "SELECT max(position) AS last FROM journal WHERE work = ? AND session = ?";
  return store.get<{ last: number | null }>(sql, key.work, key.session)?.last ?? 0;
}

export function appendJournal(store: Store, key: SessionKey, entries: readonly unknown[]): void {
  store.transaction(() => {
    let position = journalLength(store, key);
    for (const entry of entries) {
      store.run("INSERT INTO journal VALUES (?, ?, ?, ?)", key.work, key.session, ++position, JSON.stringify(entry));
    }
  });
}

/** Journals hold source code, so they go as soon as the work can no longer be resumed. */
export function pruneJournals(store: Store, work: string): void {
  store.run("DELETE FROM journal WHERE work = ?", work);
}

export function workWithJournals(store: Store): string[] {
  return store.all<{ work: string }>("SELECT DISTINCT work FROM journal").map((row) => row.work);
}

/** A review's diff is shelved just before the review is stored, so a kill between the two leaves it with no owner. */
export function pruneOrphanedJournals(store: Store): void {
  for (const work of workWithJournals(store)) if (!findWork(store, work)) pruneJournals(store, work);
}
