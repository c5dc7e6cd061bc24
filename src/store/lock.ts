import { join } from "node:path";
import Sqlite from "better-sqlite3";
import type { Workspace } from "../config/workspace.ts";
import { hasCode } from "../errors.ts";

/** The right to write. It is an open transaction on a file of its own, so the system releases it even on `kill -9`. */
export function tryLock(workspace: Workspace): { release(): void } | undefined {
  const database = new Sqlite(join(workspace.machineDir, "writer.db"), { timeout: 0 });
  try {
    database.pragma("journal_mode = MEMORY");
    database.exec("BEGIN EXCLUSIVE");
    return { release: () => void database.close() };
  } catch (error) {
    database.close();
    if (hasCode(error, "SQLITE_BUSY")) return undefined;
    throw error;
  }
}
