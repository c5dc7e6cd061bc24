import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Workspace } from "../config/workspace.ts";
import { hasSqliteCode } from "../errors.ts";

/** The right to write. It is an open transaction on a file of its own, so the system releases it even on `kill -9`. */
export function tryLock(workspace: Workspace): { release(): void } | undefined {
  const database = new DatabaseSync(join(workspace.machineDir, "writer.db"), { timeout: 0 });
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (hasSqliteCode(error, "busy")) return undefined;
    throw error;
  }
}
