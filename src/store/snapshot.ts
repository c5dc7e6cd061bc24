import { chmodSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { BUSY_MS } from "./database.ts";

/** Copies the database as it stands at one moment, even while a writer is at work. */
export function copyDatabase(from: string, to: string): void {
  using database = new DatabaseSync(from, { readOnly: true, timeout: BUSY_MS });
  database.prepare("VACUUM INTO ?").run(to);
  chmodSync(to, 0o600);
}
