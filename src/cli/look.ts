import { isAstray } from "../config/workspace.ts";
import { findWriter, type Hello } from "../coordinator/wire.ts";
import { readStore, type Store } from "../store/database.ts";
import type { Invocation } from "./invocation.ts";

/** Reads the database directly, as one snapshot. Nothing is created, and no lock is taken. */
export async function look<View>(
  { workspace }: Invocation,
  read: (store: Store, writer: Hello | undefined) => View,
): Promise<View> {
  if (isAstray(workspace)) console.error(`There is no workspace at ${workspace.root}, and no repository around it.`);
  const writer = await findWriter(workspace);
  const store = readStore(workspace.databaseFile);
  try {
    return store.transaction(() => read(store, writer));
  } finally {
    store.close();
  }
}
