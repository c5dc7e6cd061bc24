import { UsageError } from "../errors.ts";
import type { BlockCause } from "../workflow/lane.ts";
import type { Work } from "../workflow/machines.ts";
import type { Standing, Status } from "../workflow/work.ts";
import type { Store } from "./database.ts";

export interface WorkRow {
  id: string;
  kind: Work["kind"];
  title: string;
  status: Status;
  cause: BlockCause | null;
  reason: string;
  created_at: number;
  updated_at: number;
}

const COLUMNS = "id, kind, title, status, cause, reason, created_at, updated_at";
/** The reading of a chat message is stored as work, and is none to its owner. */
const LISTED = "kind != 'parse'";

/** Stores a new version of the state together with the audit event that led to it. */
export function saveWork(store: Store, work: Work, standing: Standing, event: { type: string }, at: number): void {
  const { id, kind, title } = work;
  store.transaction(() => {
    store.run(
      `INSERT INTO work (${COLUMNS}, version) VALUES (@id, @kind, @title, @status, @cause, @reason, @at, @at, 1)
       ON CONFLICT (id) DO UPDATE SET title = @title, status = @status, cause = @cause, reason = @reason,
         updated_at = @at, version = version + 1`,
      { id, kind, title, at, cause: null, ...standing },
    );
    store.run("INSERT OR REPLACE INTO work_state VALUES (?, ?)", id, JSON.stringify(work));
    recordEvent(store, id, event, at);
  });
}

export function recordEvent(store: Store, work: string, event: { type: string }, at: number): void {
  store.run(
    "INSERT INTO events (work, at, type, data) VALUES (?, ?, ?, ?)",
    work,
    at,
    event.type,
    JSON.stringify(event),
  );
}

export function findWork(store: Store, id: string): WorkRow | undefined {
  return store.get(`SELECT ${COLUMNS} FROM work WHERE id = ?`, id.trim());
}

export function loadWork(store: Store, id: string): Work {
  const row = store.get<{ state: string }>("SELECT state FROM work_state WHERE id = ?", id);
  if (!row) throw new Error(`${id} has no stored state`);
  return JSON.parse(row.state);
}

/** Newest first. */
export function listWork(
  store: Store,
  filter: { statuses?: readonly Status[]; kind?: Work["kind"]; limit?: number; offset?: number } = {},
): WorkRow[] {
  const { statuses, kind, limit = -1, offset = 0 } = filter;
  const conditions = [statuses && "status IN (SELECT value FROM json_each(@statuses))", kind ? "kind = @kind" : LISTED];
  return store.all(
    `SELECT ${COLUMNS} FROM work WHERE ${conditions.filter(Boolean).join(" AND ")}
     ORDER BY seq DESC LIMIT @limit OFFSET @offset`,
    { statuses: JSON.stringify(statuses ?? []), kind: kind ?? null, limit, offset },
  );
}

/** The work that the newest few hundred events belong to. */
export function lastChangedWork(store: Store): string[] {
  const sql = "SELECT id FROM work WHERE id IN (SELECT work FROM events ORDER BY seq DESC LIMIT 300)";
  return store.all<{ id: string }>(sql).map(({ id }) => id);
}

export function countWork(store: Store): Partial<Record<Status, number>> {
  const rows = store.all<{ status: Status; count: number }>(
    `SELECT status, count(*) AS count FROM work WHERE ${LISTED} GROUP BY status`,
  );
  return Object.fromEntries(rows.map((row) => [row.status, row.count]));
}

export function requireWork(store: Store, id: string): WorkRow {
  const row = findWork(store, id);
  if (!row) throw new UsageError(`Nothing in this workspace has the id ${id}. See the ids with: tightship list`);
  return row;
}
