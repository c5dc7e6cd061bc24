import { knownCost } from "../cost/spend.ts";
import type { Store } from "../store/database.ts";
import {
  type CallGroup,
  callGroups,
  channelCounts,
  type Grouping,
  type JobGroup,
  jobGroups,
  type MetricsFilter,
} from "../store/metrics.ts";
import { checklist } from "./metrics-checklist.ts";
import { percentile, totalOf } from "./metrics-sums.ts";
import { sumSpend } from "./sum-spend.ts";

export type MetricsView = ReturnType<typeof viewMetrics>;
export type MetricsRow = MetricsView["total"];

/** What the ledger, the jobs and the outbox say of the work that the filter selects. Null is unknown. */
export function viewMetrics(store: Store, filter: MetricsFilter, by: Grouping) {
  const calls = callGroups(store, filter, by);
  const jobs = jobGroups(store, filter, by);
  const jobsByKey = Map.groupBy(jobs, (group) => group.key);
  const groups = [...Map.groupBy(calls, (group) => group.key)].map(([key, some]) =>
    row(key, some, jobsByKey.get(key) ?? []),
  );
  return {
    since: filter.since === undefined ? null : new Date(filter.since).toISOString(),
    by,
    total: row("total", calls, jobs),
    groups: groups.sort((a, b) =>
      by === "day" ? (a.key < b.key ? -1 : 1) : b.spend.usd - a.spend.usd || b.calls - a.calls,
    ),
    channels: channelCounts(store, filter),
    checklist: checklist(calls),
  };
}

function row(key: string, calls: readonly CallGroup[], jobs: readonly JobGroup[]) {
  const spend = sumSpend(calls);
  const detailed = totalOf(calls, "detailed");
  const tokens = (kind: "input" | "cacheRead" | "cacheWrite" | "output" | "reasoning") =>
    detailed === 0 && spend.calls > 0 ? null : totalOf(calls, kind);
  const share = (count: number) => (spend.calls === 0 ? null : count / spend.calls);
  const latencies = Float64Array.from(JSON.parse(`[${calls.flatMap((group) => group.latencies ?? [])}]`)).sort();
  const accepted = totalOf(jobs, "accepted");
  // Reviews and the intake of messages deliver no todo, so they are no part of a todo's cost.
  const building = accepted > 0 ? knownCost(sumSpend(calls.filter((group) => !NO_TODOS.test(group.step)))) : null;
  return {
    key,
    calls: spend.calls,
    repairs: totalOf(calls, "repairs"),
    rejected: totalOf(calls, "rejected"),
    uncached_tokens: tokens("input"),
    cache_write_tokens: tokens("cacheWrite"),
    cached_tokens: tokens("cacheRead"),
    output_tokens: tokens("output"),
    reasoning_tokens: tokens("reasoning"),
    cost_usd: knownCost(spend),
    latency_p50_ms: percentile(latencies, 0.5),
    latency_p95_ms: percentile(latencies, 0.95),
    queue_wait_ms: totalOf(jobs, "waitMs"),
    gate_ms: totalOf(jobs, "gateMs"),
    git_ms: totalOf(jobs, "gitMs"),
    ...sessionFigures(calls),
    usage_coverage: share(spend.calls - spend.unmeasured),
    price_coverage: share(spend.calls - spend.unmeasured - spend.unpriced),
    calls_without_telemetry: spend.calls - spend.unmeasured - detailed,
    accepted_todos: accepted,
    cost_per_accepted_todo_usd: building === null ? null : building / accepted,
    spend,
  };
}

const NO_TODOS = /^(lens_|arbiter$|parser$|sourcer$)/;

/** A session's age runs from its first call to its last, and its size is its largest prompt. */
function sessionFigures(calls: readonly CallGroup[]) {
  const billed = calls.filter((group) => group.calls > 0);
  const sessions = [...Map.groupBy(billed, (group) => group.session).values()];
  const ages = Float64Array.from(
    sessions,
    (groups) => Math.max(...groups.map(({ last }) => last)) - Math.min(...groups.map(({ first }) => first)),
  ).sort();
  const sizes = Float64Array.from(sessions, (groups) => Math.max(...groups.map((group) => group.largestPrompt ?? 0)))
    .filter((size) => size > 0)
    .sort();
  return {
    sessions: sessions.length,
    session_age_p50_ms: percentile(ages, 0.5),
    session_age_max_ms: percentile(ages, 1),
    session_size_p50_tokens: percentile(sizes, 0.5),
    session_size_max_tokens: percentile(sizes, 1),
  };
}
