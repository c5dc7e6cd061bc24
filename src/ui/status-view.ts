import type { Hello } from "../coordinator/wire.ts";
import { formatSpend, knownCost } from "../cost/spend.ts";
import { plural } from "../plural.ts";
import { countItems } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import { runningJobs } from "../store/jobs.ts";
import { spendOf } from "../store/ledger.ts";
import { pausedRoles } from "../store/memos.ts";
import { countWork, listWork } from "../store/work.ts";
import { clusterText, viewCluster } from "./cluster-view.ts";
import { indent, oneLine, table } from "./text.ts";
import { summarizeWork } from "./work-summary.ts";

const SHOWN = 10;

export type StatusView = ReturnType<typeof viewStatus>;

/** The team at a glance: what runs, what waits for the owner, and the last day's spend. */
export function viewStatus(store: Store, writer: Hello | undefined, now: number) {
  const active = writer?.active ?? [];
  const jobs = runningJobs(store);
  const stored = listWork(store, { statuses: ["running"] }).map((row) => summarizeWork(store, row, active));
  const stopped = listWork(store, { statuses: ["blocked", "failed"], limit: SHOWN }).map((row) =>
    summarizeWork(store, row, active),
  );
  const running = stored.filter((work) => work.status === "running");
  const cutOff = stored.filter((work) => work.status !== "running");
  const counts = { blocked: 0, failed: 0, completed: 0, cancelled: 0, ...countWork(store), running: running.length };
  const spend = spendOf(store, { since: now - 24 * 3_600_000 });
  return {
    daemon: writer?.daemon ? { pid: writer.pid } : null,
    cluster: viewCluster(store, writer !== undefined),
    paused_roles: pausedRoles(store),
    backlog: countItems(store),
    counts: { ...counts, blocked: counts.blocked + cutOff.length },
    running: running.map((work) => ({
      ...work,
      jobs: jobs
        .filter((job) => job.work === work.id)
        .map(({ name, todo, role, model }) => ({ step: name, todo, role, model })),
    })),
    waiting: [...cutOff, ...stopped].slice(0, SHOWN),
    last_24h: { cost_usd: knownCost(spend), spend },
  };
}

export function statusText(status: StatusView): string {
  const counts = Object.entries(status.counts).filter(([, count]) => count > 0);
  const backlog = Object.entries(status.backlog).filter(([name]) => name !== "done" && name !== "dropped");
  const tally = (entries: [string, number][]) =>
    entries.map(([name, count]) => `${count} ${name.replace("_", " ")}`).join(", ");
  const { spend } = status.last_24h;
  const running = status.running.map(
    (work) =>
      `${work.id}  ${oneLine(work.title, 60)}\n  ${work.jobs.map((job) => job.step).join(", ") || "waiting"}; ${formatSpend(work.spend)} so far`,
  );
  const waiting = status.waiting.map(
    (work) =>
      `${work.id}  ${oneLine(work.title, 60)}\n  ${oneLine(work.reason, 160)}\n  ${work.next ?? `tightship show ${work.id}`}`,
  );
  const more = status.counts.blocked + status.counts.failed - waiting.length;
  return [
    table(
      [
        ["Daemon", status.daemon ? `running, as process ${status.daemon.pid}` : "not running"],
        status.paused_roles.length > 0 && ["Paused", status.paused_roles.join(", ")],
        ["Work", tally(counts) || 'none yet. Start some with: tightship do "TASK"'],
        backlog.length > 0 && ["Backlog", tally(backlog)],
        ["Last 24 h", `${formatSpend(spend)} in ${plural(spend.calls, "call")}`],
      ].filter((row) => row !== false),
    ),
    status.cluster && clusterText(status.cluster),
    running.length > 0 && `Running\n${indent(running.join("\n"))}`,
    waiting.length > 0 &&
      `Waiting for you\n${indent([...waiting, ...(more > 0 ? [`… and ${more} more: tightship list`] : [])].join("\n"))}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
