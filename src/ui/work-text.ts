import { formatUsd } from "../cost/caps.ts";
import { formatSpend } from "../cost/spend.ts";
import { plural } from "../plural.ts";
import { reviewText } from "./review-text.ts";
import { isReview } from "./review-words.ts";
import { boardText, estimateText, planText, todoState } from "./sprint-text.ts";
import { decisionsText, squadRows } from "./squad-view.ts";
import { ago, duration, indent, oneLine, plain, table } from "./text.ts";
import type { WorkSummary } from "./work-summary.ts";
import type { JobView, WorkView } from "./work-view.ts";

const GOOD = ["advance", "green", "done"];
const RESULT_MARKS = { pass: "✓", fail: "✗", not_checked: "?" };

export function wentWell(job: { outcome: string }): boolean {
  return GOOD.includes(job.outcome);
}

export function jobLine(job: JobView, width: number, numberAll = false): string {
  const mark = job.status === "running" ? "…" : job.status === "stopped" ? "-" : wentWell(job) ? "✓" : "✗";
  const name = `${job.step}${job.todo !== null && (numberAll || job.todo > 1) ? ` #${job.todo}` : ""}`;
  const cost = job.role === null ? "" : formatSpend(job.spend).replace(" API-equivalent", "");
  const start = `${mark} ${name.padEnd(21)} ${duration(job.ms).padStart(6)} ${cost.padStart(8)}  `;
  const summary = job.status === "stopped" ? "stopped" : job.summary;
  // What the runtime itself says is short, and may name a setting that the owner needs.
  return (
    start + oneLine(summary, job.role === null && job.status === "done" ? 1_000 : Math.max(width - start.length, 30))
  ).trimEnd();
}

export function publishedText({ url, problem, superseded }: NonNullable<WorkView["pull_request"]>): string {
  return plain(
    problem ?? (superseded ? `left as it is, since it is about a newer push: ${url}` : (url ?? "waits for GitHub")),
  );
}

/** How the work ended, what it cost, and what to do next. */
export function outcomeText(work: WorkView): string {
  const { branch, commit, base, next, pull_request: pull, sprint, goal } = work;
  const status = `${work.status[0]?.toUpperCase()}${work.status.slice(1)}`;
  const calls = `${plural(work.steps.length, "model step")}, ${plural(work.spend.calls, "call")}`;
  const unfinished = work.todos.some((todo) => todo.stage !== "done" && todo.stage !== "waiting");
  const rows = [
    ...(work.squad ? squadRows(work.squad, next !== null) : []),
    work.kind !== "action" && [
      "Cost",
      `${formatSpend(work.spend)} (${calls})${goal ? `, and ${formatUsd(goal.sprints.reduce((usd, { cost_usd }) => usd + cost_usd, 0))} in closed sprints` : ""}`,
    ],
    branch && commit && ["Branch", `${branch} at ${commit.slice(0, 7)}`],
    sprint?.confirmed && work.todos.length > 0 && ["Estimate", estimateText(sprint)],
    pull && [isReview(work) ? "Comment" : "Pull request", publishedText(pull)],
    branch && base && ["Look", `git log -p ${base.slice(0, 7)}..${branch}`],
    branch && (work.merged ? ["Merged", "into your current branch"] : ["Merge", `git merge ${branch}`]),
    next && unfinished && ["Kept", `tightship show ${work.id} --diff`],
    sprint?.closed && ["Report", `shared_workspace/sprints/${work.id}/report.md, in the workspace`],
    next && ["Next", next],
    work.cause === "confirmation" && ["Or", `tightship reply ${work.id} "WHAT TO CHANGE"`],
  ].filter((row) => Array.isArray(row));
  return [
    work.document && plain(work.document),
    isReview(work) && reviewText(work),
    sprint && (work.cause === "confirmation" ? planText(work, sprint) : boardText(work, sprint)),
    goal &&
      table(
        goal.sprints.map(({ id, state, commits, milestone }) => [
          id,
          state,
          plural(commits, "commit"),
          oneLine(milestone, 72),
        ]),
      ),
    `${status}${work.reason && `: ${plain(work.reason)}`}\n${indent(table(rows))}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function workText(work: WorkView, width: number): string {
  return [
    `${work.id}  ${oneLine(work.title, width)}`,
    work.task !== work.title && indent(work.task),
    work.timeline.map((job) => jobLine(job, width, work.todos.length > 1)).join("\n"),
    work.squad && decisionsText(work.squad),
    ...work.todos.map(todoText),
    work.by_products.length > 0 &&
      `Made by set-up or gates, and never committed: ${oneLine(work.by_products.join(", "), 400)}`,
    outcomeText(work),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function todoText(todo: WorkView["todos"][number]): string {
  const state = todoState(todo);
  const lines = [
    ...(todo.blocked ? [`Blocked: ${todo.blocked.message}`] : []),
    ...todo.criteria.map(
      ({ criterion, result, evidence }) =>
        `${RESULT_MARKS[result]} ${criterion}${evidence && `\n${indent(evidence, "    ")}`}`,
    ),
    ...todo.findings.map(({ severity, path, message }) => `! ${severity}, ${path}: ${message}`),
    ...todo.gates
      .filter((gate) => gate.status !== "passed")
      .map((gate) => `$ ${gate.command}\n${indent(gate.output.slice(-1_500), "    ")}`),
    table(
      todo.changes.map(({ path, status, added, deleted }) => [
        path,
        `+${added}`,
        `-${deleted}`,
        status === "modified" ? "" : status,
      ]),
      [1, 2],
    ),
  ];
  return `Todo ${todo.number}: ${oneLine(todo.title, 200)} (${todo.risk} risk, ${state})\n${indent(lines.join("\n"))}`.trimEnd();
}

export function workTable(rows: readonly WorkSummary[], now: number): string {
  return table([
    ["ID", "STATUS", "COST", "UPDATED", "TITLE"],
    ...rows.map((work) => [
      work.id,
      work.cause ? `${work.status} (${work.cause.replaceAll("_", " ")})` : work.status,
      formatSpend(work.spend),
      ago(Date.parse(work.updated_at), now),
      oneLine(work.title, 60),
    ]),
  ]);
}
