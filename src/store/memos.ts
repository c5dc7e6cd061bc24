import type { Store } from "./database.ts";

/** Small things to remember between runs, as JSON by key. */

export function readMemo<Value>(store: Store, key: string): Value | undefined {
  const row = store.get<{ value: string }>("SELECT value FROM memos WHERE key = ?", key);
  return row && JSON.parse(row.value);
}

export function writeMemo(store: Store, key: string, value: unknown): void {
  store.run("INSERT OR REPLACE INTO memos VALUES (?, ?)", key, JSON.stringify(value));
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
