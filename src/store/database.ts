import { closeSync, existsSync, openSync } from "node:fs";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { messageOf, TightshipError, UsageError } from "../errors.ts";
import { MIGRATIONS } from "./migrations.ts";

export interface Store {
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined;
  all<Row>(sql: string, ...parameters: unknown[]): Row[];
  run(sql: string, ...parameters: unknown[]): void;
  /** Everything in `work` is stored, or nothing is. Transactions may nest. */
  transaction<Result>(work: () => Result): Result;
  close(): void;
}

/** How long to wait while another process migrates, or recovers the log after a crash. */
export const BUSY_MS = 5_000;

/** Only the holder of the workspace lock may call this. */
export function openStore(file: string): Store {
  // Journals hold source code. SQLite gives its side files the database's mode.
  closeSync(openSync(file, "a", 0o600));
  return open(file, (store) => {
    versionOf(store, file);
    store.run("PRAGMA journal_mode = WAL");
    store.run("PRAGMA synchronous = FULL");
    migrate(store, file);
  });
}

/** For commands that only look. A workspace that has no database yet reads as an empty one. */
export function readStore(file: string): Store {
  return open(existsSync(file) ? file : ":memory:", (store) => {
    migrate(store, file);
    store.run("PRAGMA query_only = true");
  });
}

function open(file: string, prepare: (store: Connection) => void): Store {
  try {
    const store = connect(file);
    prepare(store);
    return store;
  } catch (cause) {
    if (cause instanceof TightshipError) throw cause;
    throw new UsageError(`Cannot open ${file}: ${messageOf(cause)}.`, { cause });
  }
}

type Connection = ReturnType<typeof connect>;

function connect(file: string) {
  const database = new DatabaseSync(file, { timeout: BUSY_MS, allowUnknownNamedParameters: true });
  const statements = new Map<string, StatementSync>();
  const statement = (sql: string) => statements.getOrInsertComputed(sql, () => database.prepare(sql));
  const values = (parameters: unknown[]) => parameters as SQLInputValue[];
  return {
    get: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).get(...values(parameters)) as Row | undefined,
    all: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).all(...values(parameters)) as Row[],
    run: (sql: string, ...parameters: unknown[]) => void statement(sql).run(...values(parameters)),
    exec: (sql: string) => database.exec(sql),
    transaction<Result>(work: () => Result, begin = "BEGIN"): Result {
      const [start, commit, undo] = database.isTransaction
        ? ["SAVEPOINT nested", "RELEASE nested", "ROLLBACK TO nested; RELEASE nested"]
        : [begin, "COMMIT", "ROLLBACK"];
      statement(start).run();
      try {
        const result = work();
        statement(commit).run();
        return result;
      } catch (error) {
        // After some faults, such as a full disk, SQLite has rolled everything back by itself.
        if (database.isTransaction) database.exec(undo);
        throw error;
      }
    },
    close: () => database[Symbol.dispose](),
  };
}

function versionOf(store: Store, file: string): number {
  const version = store.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  if (version > MIGRATIONS.length) {
    throw new UsageError(
      `${file} was written by a newer Tightship, and is left as it is. Upgrade Tightship to open it.`,
    );
  }
  return version;
}

function migrate(store: Connection, file: string): void {
  if (versionOf(store, file) === MIGRATIONS.length) return;
  store.transaction(() => {
    // Read again under the write lock, since another process may have got here first.
    for (const migration of MIGRATIONS.slice(versionOf(store, file))) store.exec(migration);
    store.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }, "BEGIN IMMEDIATE");
}
