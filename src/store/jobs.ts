import type { Store } from "./database.ts";

export interface JobRow {
  id: string;
  work: string;
  todo: number | null;
  /** A step's name, or the type of a job that calls no model. */
  name: string;
  role: string | null;
  model: string | null;
  status: "running" | "done" | "failed" | "stopped";
  started_at: number;
  /** Time spent running, over all attempts, and the part of it spent waiting for money or a provider. */
  ms: number;
  waited_ms: number;
  outcome: string;
  summary: string;
}

const COLUMNS = "id, work, todo, name, role, model, status, started_at, ms, waited_ms, outcome, summary";

/** Starts an attempt. From now on, writes that carry an earlier lease are refused. */
export function leaseJob(
  store: Store,
  job: Pick<JobRow, "id" | "work" | "todo" | "name" | "role" | "model">,
  at: number,
): number {
  const row = store.get<{ lease: number }>(
    `INSERT INTO jobs (id, work, todo, name, role, model, status, lease, started_at)
     VALUES (@id, @work, @todo, @name, @role, @model, 'running', 1, @at)
     ON CONFLICT (id) DO UPDATE SET status = 'running', lease = lease + 1, model = @model, outcome = '', summary = ''
     RETURNING lease`,
    { ...job, at },
  );
  return row?.lease ?? 0;
}

export function holdsLease(store: Store, id: string, lease: number): boolean {
  return store.get("SELECT 1 FROM jobs WHERE id = ? AND lease = ? AND status = 'running'", id, lease) !== undefined;
}

export function endJob(
  store: Store,
  job: Pick<JobRow, "id" | "status" | "ms" | "waited_ms" | "outcome" | "summary">,
): void {
  store.run(
    `UPDATE jobs SET status = @status, ms = ms + @ms, waited_ms = waited_ms + @waited_ms, outcome = @outcome, summary = @summary
     WHERE id = @id`,
    job,
  );
}

/** A new writer calls this first: whatever the last one left running is dead. */
export function stopRunningJobs(store: Store): void {
  store.run("UPDATE jobs SET status = 'stopped' WHERE status = 'running'");
}

export function jobsOfWork(store: Store, work: string): JobRow[] {
  return store.all(`SELECT ${COLUMNS} FROM jobs WHERE work = ? ORDER BY seq`, work);
}

export function findJob(store: Store, id: string): JobRow | undefined {
  return store.get(`SELECT ${COLUMNS} FROM jobs WHERE id = ?`, id);
}

export function runningJobs(store: Store): JobRow[] {
  return store.all(`SELECT ${COLUMNS} FROM jobs INDEXED BY jobs_running WHERE status = 'running'`);
}

/** The newest model steps that ended without a result. */
export function failedSteps(store: Store, limit: number): JobRow[] {
  return store.all(
    `SELECT ${COLUMNS} FROM jobs WHERE status = 'failed' AND role IS NOT NULL ORDER BY seq DESC LIMIT ?`,
    limit,
  );
}

export function jobsOfRole(store: Store, role: string, limit: number): JobRow[] {
  return store.all(`SELECT ${COLUMNS} FROM jobs WHERE role = ? ORDER BY seq DESC LIMIT ?`, role, limit);
}
