import type { Webhook } from "../config/sections/webhooks.ts";
import type { Change } from "../coordinator/runtime.ts";
import type { Store } from "../store/database.ts";
import { findJob } from "../store/jobs.ts";
import { spendOf } from "../store/ledger.ts";
import { requireWork } from "../store/work.ts";
import { detailsOf } from "../ui/work-details.ts";
import { summarizeWork } from "../ui/work-summary.ts";
import { viewJob } from "../ui/work-view.ts";
import { standingOf } from "../workflow/machines.ts";

/** Keeps every message small, whatever a model wrote. */
const LONGEST_TEXT = 2_000;

export interface WebhookEvent {
  topic: Webhook["events"][number];
  type: string;
  data: object;
}

export function eventsOf(store: Store, { before, work, standing, event }: Change): WebhookEvent[] {
  // Reading a chat message is no work of the owner's, and may lead to none.
  if (work.kind === "parse") return [];
  const summary = summarizeWork(store, requireWork(store, work.id), [work.id]);
  const { branch, commit, todos } = detailsOf(work);
  const progress = { done: todos.filter(({ stage }) => stage === "done").length, total: todos.length };
  const data = { work: { ...summary, reason: summary.reason.slice(0, LONGEST_TEXT), branch, commit, todos: progress } };
  const events: WebhookEvent[] = [];
  const job = "job" in event ? findJob(store, event.job) : undefined;
  if (job) {
    const step = viewJob(
      { ...job, summary: job.summary.slice(0, LONGEST_TEXT) },
      spendOf(store, { work: work.id, job: job.id }),
    );
    events.push({ topic: "progress", type: "step.ended", data: { ...data, step } });
  }
  const was = before && standingOf(before);
  if (was?.status === standing.status && was.cause === standing.cause) return events;
  if (standing.status === "running")
    events.push({ topic: "progress", type: was ? "work.resumed" : "work.started", data });
  else events.push({ topic: "completion", type: `work.${standing.status}`, data });
  if (standing.cause === "cap") events.push({ topic: "budget", type: "budget.reached", data });
  return events;
}

export function budgetWarning(store: Store, work: string, message: string): WebhookEvent {
  const data = { work: summarizeWork(store, requireWork(store, work), [work]), message };
  return { topic: "budget", type: "budget.warning", data };
}
