import { chmodSync } from "node:fs";
import Sqlite from "better-sqlite3";

/** Copies the database as it stands at one moment, even while a writer is at work. */
export function copyDatabase(from: string, to: string): void {
  const database = new Sqlite(from, { fileMustExist: true });
  try {
    database.prepare("VACUUM INTO ?").run(to);
    chmodSync(to, 0o600);
  } finally {
    database.close();
  }
}
