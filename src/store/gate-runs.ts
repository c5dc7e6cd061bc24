import type { GateResult } from "../workflow/evidence.ts";
import type { Store } from "./database.ts";

/** Every run of a work's gates, by job. Its state keeps only the newest, so these come from the audit trail. */
export function gateRunsOf(store: Store, work: string): Map<string, GateResult[]> {
  const rows = store.all<{ job: string; results: string }>(
    `SELECT data ->> 'job' AS job, data -> '$.result.run.results' AS results FROM events
     WHERE work = ? AND type = 'job_done' AND results IS NOT NULL`,
    work,
  );
  return new Map(rows.map(({ job, results }) => [job, JSON.parse(results)]));
}
