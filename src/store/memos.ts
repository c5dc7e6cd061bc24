import type { Store } from "./database.ts";

/** Small things to remember between runs, as JSON by key. */

export function readMemo<Value>(store: Store, key: string): Value | undefined {
  const row = store.get<{ value: string }>("SELECT value FROM memos WHERE key = ?", key);
  return row && JSON.parse(row.value);
}

export function writeMemo(store: Store, key: string, value: unknown): void {
  store.run("INSERT OR REPLACE INTO memos VALUES (?, ?)", key, JSON.stringify(value));
}

export function deleteMemo(store: Store, key: string): void {
  store.run("DELETE FROM memos WHERE key = ?", key);
}

/** The values whose keys are under `folder/`, in the order of the keys. */
export function listMemos<Value>(store: Store, folder: string): Value[] {
  const sql = "SELECT value FROM memos WHERE key >= @folder || '/' AND key < @folder || '0' ORDER BY key";
  return store.all<{ value: string }>(sql, { folder }).map((row) => JSON.parse(row.value));
}

export function pausedRoles(store: Store): string[] {
  return readMemo(store, "paused-roles") ?? [];
}

export function setRolePaused(store: Store, role: string, paused: boolean): void {
  writeMemo(store, "paused-roles", [
    ...pausedRoles(store).filter((other) => other !== role),
    ...(paused ? [role] : []),
  ]);
}
