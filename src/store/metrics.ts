import type { Spend } from "../cost/spend.ts";
import type { Store } from "./database.ts";
import { BILLED } from "./ledger.ts";

export const GROUPINGS = ["role", "step", "model", "request", "sprint", "day"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface MetricsFilter {
  since?: number;
  /** A piece of work, or a sprint's todo as `SPRINT-tNUMBER`. */
  request?: string;
  sprint?: string;
  role?: string;
}

/** The calls of one job, on one model and one day. Every figure of the metrics is a sum of these. */
export interface CallGroup extends Spend {
  key: string;
  work: string;
  job: string;
  session: string;
  step: string;
  model: string;
  class: string;
  backend: string;
  repairs: number;
  rejected: number;
  /** The calls whose tokens are recorded by kind. */
  detailed: number;
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
  /** Milliseconds, tools sent and tools called, each joined by commas. */
  latencies: string | null;
  offered: string;
  called: string | null;
  first: number;
  last: number;
  largestPrompt: number | null;
  /** Calls long enough for any provider to cache, and those of them that read under a fifth from the cache. */
  cacheable: number;
  missed: number;
}

export interface JobGroup {
  key: string | null;
  waitMs: number;
  gateMs: number;
  gitMs: number;
  accepted: number;
}

const KEYS: Record<Exclude<Grouping, "step" | "day">, string> = {
  role: "role",
  model: "model",
  request: "iif(work GLOB 's-*' AND todo IS NOT NULL, work || '-t' || todo, work)",
  sprint: "iif(work GLOB 's-*', work, '(no sprint)')",
};

/** Only the ledger knows the owner's time zone, so a job takes the day of the call that it led to or followed. */
const NEXT_DAY = "(SELECT day FROM ledger WHERE at >= started_at ORDER BY at LIMIT 1)";
const LAST_DAY = "(SELECT day FROM ledger WHERE at <= started_at ORDER BY at DESC LIMIT 1)";
const JOB_DAY = `iif(role IS NULL AND name != 'baseline', ${LAST_DAY}, coalesce(${NEXT_DAY}, ${LAST_DAY}))`;

function selection({ since, request, sprint }: MetricsFilter, columns: { time: string; todo: boolean }) {
  const [, work = request, todo] = /^(s-.+)-t(\d+)$/.exec(request ?? "") ?? [];
  const conditions = [
    since !== undefined && `${columns.time} >= @since`,
    work !== undefined && "work = @work",
    todo !== undefined && columns.todo && "todo = @todo",
    sprint !== undefined && "work = @sprint AND work GLOB 's-*'",
  ];
  return {
    where: conditions.filter(Boolean).join(" AND ") || "true",
    values: { since, work, todo: Number(todo), sprint },
  };
}

export function callGroups(store: Store, filter: MetricsFilter, by: Grouping): CallGroup[] {
  const { where, values } = selection(filter, { time: "at", todo: true });
  const prompt = "input + cache_read + cache_write";
  return store.all(
    `SELECT ${by === "step" || by === "day" ? by : KEYS[by]} AS key, work, job, session, step, model, class, backend,
       count(*) FILTER (WHERE ${BILLED}) AS calls, total(usd) AS usd,
       count(*) FILTER (WHERE status = 'unmeasured') AS unmeasured,
       total(charged_usd) FILTER (WHERE status = 'unmeasured') AS heldUsd,
       count(*) FILTER (WHERE status = 'measured' AND usd IS NULL) AS unpriced,
       count(*) FILTER (WHERE subscription AND ${BILLED}) AS subscription,
       count(*) FILTER (WHERE purpose = 'repair' AND ${BILLED}) AS repairs,
       count(*) FILTER (WHERE status = 'rejected') AS rejected,
       count(input) AS detailed, total(input) AS input, total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite,
       total(output) AS output, total(reasoning) AS reasoning,
       group_concat(ms) FILTER (WHERE input IS NOT NULL) AS latencies,
       max(tools_offered) AS offered, group_concat(tools_called) AS called,
       min(at) AS first, max(at + coalesce(ms, 0)) AS last, max(${prompt}) AS largestPrompt,
       count(*) FILTER (WHERE ${prompt} >= 4096) AS cacheable,
       count(*) FILTER (WHERE ${prompt} >= 4096 AND cache_read * 5 < ${prompt}) AS missed
     FROM ledger WHERE ${where} AND status != 'reserved' ${filter.role ? "AND role = @role" : ""}
     GROUP BY job, model, day`,
    { ...values, role: filter.role },
  );
}

/** Gates, git and accepted todos belong to no role, so the role filter narrows only the waits. */
export function jobGroups(store: Store, filter: MetricsFilter, by: Grouping): JobGroup[] {
  const { where, values } = selection(filter, { time: "started_at", todo: true });
  return store.all(
    `SELECT ${by === "step" ? "name" : by === "day" ? JOB_DAY : KEYS[by]} AS key,
       total(waited_ms) FILTER (WHERE @role IS NULL OR role = @role) AS waitMs,
       total(ms) FILTER (WHERE name IN ('baseline', 'gates')) AS gateMs,
       total(ms) FILTER (WHERE name IN ('merge', 'commit', 'deliver')) AS gitMs,
       count(*) FILTER (WHERE name = 'commit' AND status = 'done') AS accepted
     FROM jobs WHERE ${where} GROUP BY 1`,
    { ...values, role: filter.role ?? null },
  );
}

export function channelCounts(store: Store, filter: MetricsFilter) {
  const { where, values } = selection(filter, { time: "created_at", todo: false });
  return store.all<{ channel: string; sent: number; retries: number; pending: number; given_up: number }>(
    `SELECT channel, count(*) FILTER (WHERE status = 'sent') AS sent, sum(max(attempts - 1, 0)) AS retries,
       count(*) FILTER (WHERE status = 'pending') AS pending, count(*) FILTER (WHERE status = 'dead') AS given_up
     FROM outbox WHERE ${where} GROUP BY channel`,
    values,
  );
}
