import { knownCost, type Spend } from "../cost/spend.ts";
import type { Store } from "../store/database.ts";
import { type JobRow, jobsOfWork } from "../store/jobs.ts";
import { spendOf } from "../store/ledger.ts";
import { loadWork, type WorkRow } from "../store/work.ts";
import { documentOf } from "../workflow/request.ts";
import type { Todo } from "../workflow/todo.ts";
import { INTERRUPTED } from "../workflow/work.ts";

/** What every display shows of one piece of work. `--json` prints these as they are. */

export type WorkSummary = ReturnType<typeof summarizeWork>;
export type WorkView = ReturnType<typeof viewWork>;
export type JobView = ReturnType<typeof viewJob>;

/** `active` is what the writer says it is running. Work that is stored as running, and is not there, was cut off. */
export function summarizeWork(store: Store, row: WorkRow, active: readonly string[]) {
  const dead = row.status === "running" && !active.includes(row.id);
  const { status, cause = null, reason } = dead ? INTERRUPTED : row;
  const spend = spendOf(store, { work: row.id });
  return {
    id: row.id,
    kind: row.kind,
    title: row.title,
    status,
    cause,
    reason,
    next: nextCommand(row.id, cause),
    cost_usd: knownCost(spend),
    spend,
    created_at: new Date(row.created_at).toISOString(),
    updated_at: new Date(row.updated_at).toISOString(),
  };
}

function nextCommand(id: string, cause: WorkRow["cause"]): string | null {
  if (cause === null) return null;
  if (cause === "question") return `tightship reply ${id} "YOUR ANSWER"`;
  return cause === "cap" ? `tightship resume ${id} --cap USD` : `tightship resume ${id}`;
}

export function viewJob(job: JobRow, spend: Spend) {
  const { name, role, todo, model, status, outcome, summary, ms } = job;
  return { step: name, role, todo, model, status, outcome, summary, ms, cost_usd: knownCost(spend), spend };
}

export function viewWork(store: Store, row: WorkRow, active: readonly string[]) {
  const work = loadWork(store, row.id);
  const { delivery, target, board } = work;
  const timeline = jobsOfWork(store, row.id).map((job) => {
    const dead = job.status === "running" && !active.includes(row.id);
    return viewJob(dead ? { ...job, status: "stopped" } : job, spendOf(store, { work: row.id, job: job.id }));
  });
  return {
    ...summarizeWork(store, row, active),
    branch: delivery.commit ? delivery.branch : null,
    commit: delivery.commit ?? null,
    merged: delivery.merge?.merged ?? false,
    repository: target.repository,
    base: target.base,
    task: work.task,
    stance: work.policy.stance,
    document: documentOf(work) ?? null,
    todos: board.todos.map(viewTodo),
    /** The jobs that called a model. */
    steps: timeline.filter((job) => job.role !== null),
    timeline,
  };
}

function viewTodo(todo: Todo) {
  const { number, title, stage, risk, changes, findings, guarded } = todo;
  return {
    number,
    title,
    stage,
    blocked: todo.blocked ?? null,
    risk,
    revisions: todo.failedAttempts,
    commit: todo.commit ?? null,
    criteria: todo.acceptance_criteria.map((criterion, index) => {
      const { result = "not_checked", evidence = "" } = todo.evidence[index] ?? {};
      return { criterion, result, evidence };
    }),
    gates: todo.gates?.results ?? [],
    changes,
    findings,
    guarded: guarded.map(({ path, reason }) => ({ path, reason })),
  };
}
