import { closeSync, existsSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { messageOf, TightshipError, UsageError } from "../errors.ts";
import { MIGRATIONS } from "./migrations.ts";

export interface Store {
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined;
  all<Row>(sql: string, ...parameters: unknown[]): Row[];
  run(sql: string, ...parameters: unknown[]): { changes: number };
  /** Everything in `work` is stored, or nothing is. Transactions may nest. */
  transaction<Result>(work: () => Result): Result;
  close(): void;
}

/** Only the holder of the workspace lock may call this. */
export function openStore(file: string): Store {
  // Journals hold source code. SQLite gives its side files the database's mode.
  closeSync(openSync(file, "a", 0o600));
  return open(file, (database) => {
    versionOf(database, file);
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = FULL");
    // In KiB. The library's 16 MB would fill with history that a daemon never reads again.
    database.pragma("cache_size = -1000");
    migrate(database, file);
  });
}

/** For commands that only look. A workspace that has no database yet reads as an empty one. */
export function readStore(file: string): Store {
  if (!existsSync(file)) return open(":memory:", (database) => migrate(database, file));
  return open(file, (database) => {
    migrate(database, file);
    database.pragma("query_only = true");
  });
}

function open(file: string, prepare: (database: Sqlite.Database) => void): Store {
  let database: Sqlite.Database;
  try {
    database = new Sqlite(file);
    prepare(database);
  } catch (cause) {
    if (cause instanceof TightshipError) throw cause;
    throw new UsageError(`Cannot open ${file}: ${messageOf(cause)}.`, { cause });
  }
  const statements = new Map<string, Sqlite.Statement>();
  const statement = (sql: string) => {
    const prepared = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, prepared);
    return prepared;
  };
  return {
    get: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).get(...parameters) as Row | undefined,
    all: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).all(...parameters) as Row[],
    run: (sql, ...parameters) => statement(sql).run(...parameters),
    transaction: (work) => database.transaction(work)(),
    close: () => void database.close(),
  };
}

function versionOf(database: Sqlite.Database, file: string): number {
  const version = Number(database.pragma("user_version", { simple: true }));
  if (version > MIGRATIONS.length) {
    throw new UsageError(
      `${file} was written by a newer Tightship, and is left as it is. Upgrade Tightship to open it.`,
    );
  }
  return version;
}

function migrate(database: Sqlite.Database, file: string): void {
  if (versionOf(database, file) === MIGRATIONS.length) return;
  const upgrade = database.transaction(() => {
    // Read again under the write lock, since another process may have got here first.
    for (const migration of MIGRATIONS.slice(versionOf(database, file))) database.exec(migration);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  });
  upgrade.immediate();
}
