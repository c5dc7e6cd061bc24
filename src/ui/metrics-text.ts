import { formatUsd } from "../cost/caps.ts";
import { formatSpend } from "../cost/spend.ts";
import type { MetricsRow, MetricsView } from "./metrics-view.ts";
import { duration, indent, oneLine, table } from "./text.ts";

const CHECKS: Record<string, string> = {
  one_class: "Everything on one class",
  cache_misses: "A prefix that keeps missing the cache",
  unused_tools: "Tools sent and never used",
  frequent_repairs: "Frequent repairs",
};

const orUnknown = (format: (value: number) => string) => (value: number | null) =>
  value === null ? "?" : format(value);
const time = orUnknown(duration);
// Rounded down, so that 100% means all.
const percent = orUnknown((share) => `${Math.floor(share * 100)}%`);

export const tokenCount = orUnknown((count) => {
  if (count < 1_000) return String(Math.round(count));
  return count < 999_950 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`;
});

export function metricsText({ since, by, total, groups, channels, checklist }: MetricsView): string {
  const span = since ? ` since ${since.slice(0, 16).replace("T", " ")} UTC` : "";
  const sends = channels.map(({ channel, sent, retries, pending, given_up }) => [
    `Channel ${oneLine(channel, 40)}`,
    `${sent} sent, ${retries} retries, ${pending} pending, ${given_up} given up`,
  ]);
  if (groups.length === 0) return [`No model calls match${span}.`, table(sends)].filter(Boolean).join("\n\n");
  const head = [
    by.toUpperCase(),
    ..."CALLS REPAIRS UNCACHED WRITTEN CACHED OUTPUT REASONING P50 P95 TODOS".split(" "),
    "COST",
  ];
  const marks = checklist.flatMap(({ check, ok, findings }) => [
    `${ok ? "✓" : "!"} ${CHECKS[check]}${ok ? ": not seen" : ""}`,
    ...findings.map((finding) => indent(finding, "    ")),
  ]);
  return [
    `Model calls${span}`,
    table([head, ...[...groups, total].map(cells)], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
    table([...summary(total), ...sends]),
    `Checklist\n${indent(marks.join("\n"))}`,
  ].join("\n\n");
}

function cells(row: MetricsRow): string[] {
  return [
    oneLine(row.key, 48),
    String(row.calls),
    String(row.repairs),
    ...[row.uncached_tokens, row.cache_write_tokens, row.cached_tokens, row.output_tokens, row.reasoning_tokens].map(
      tokenCount,
    ),
    time(row.latency_p50_ms),
    time(row.latency_p95_ms),
    row.accepted_todos > 0 ? String(row.accepted_todos) : "",
    formatSpend(row.spend),
  ];
}

function summary(total: MetricsRow): string[][] {
  const each = total.accepted_todos > 0 ? `, at ${orUnknown(formatUsd)(total.cost_per_accepted_todo_usd)} each` : "";
  const ages = `age ${time(total.session_age_p50_ms)} median, ${time(total.session_age_max_ms)} most`;
  const sizes = `size ${tokenCount(total.session_size_p50_tokens)} tokens median, ${tokenCount(total.session_size_max_tokens)} most`;
  const dark = total.calls_without_telemetry;
  return [
    ["Accepted todos", `${total.accepted_todos}${each}`],
    ["Time", `queue wait ${time(total.queue_wait_ms)}, gates ${time(total.gate_ms)}, git ${time(total.git_ms)}`],
    ["Model sessions", `${total.sessions}; ${ages}; ${sizes}`],
    ["Coverage", `usage ${percent(total.usage_coverage)}, price ${percent(total.price_coverage)}`],
    ...(total.rejected > 0 ? [["Rejected calls", `${total.rejected}, which cost nothing`]] : []),
    ...(dark > 0 ? [["Telemetry", `off for ${dark} of the calls, so tokens and latency leave those out`]] : []),
  ];
}

/** One line for each group, with no total, so that a column sums. Unknown is empty. */
export function metricsCsv({ by, total, groups }: MetricsView): string {
  const fields = ({ key: _, spend, ...figures }: MetricsRow) => ({
    ...figures,
    unmeasured_calls: spend.unmeasured,
    unpriced_calls: spend.unpriced,
    subscription_calls: spend.subscription,
  });
  return [
    [by, ...Object.keys(fields(total))],
    ...groups.map((row) => [csvText(row.key), ...Object.values(fields(row))]),
  ]
    .map((line) => line.join(","))
    .join("\n");
}

/** A spreadsheet runs a cell that starts like a formula, even a quoted one. */
function csvText(text: string): string {
  return `"${oneLine(text, 1_000)
    .replace(/^(?=[=+\-@])/, "'")
    .replaceAll('"', '""')}"`;
}
