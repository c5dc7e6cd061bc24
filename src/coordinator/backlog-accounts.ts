import { findDuplicate, findItem, OPEN, saveItem } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import { afterFailure, type Item } from "../workflow/backlog-item.ts";
import { type Gap, gapsOf, traceRequirements } from "../workflow/closeout.ts";
import type { Discovery } from "../workflow/discovery.ts";
import { titleOf } from "../workflow/request.ts";
import { isClosed, type Sprint } from "../workflow/sprint.ts";
import type { Standing } from "../workflow/work.ts";
import { newId } from "./ids.ts";
import type { Change } from "./runtime.ts";

/** Keeps the backlog in step with the work that serves it, in the same transaction. */
export function keepBacklog(store: Store, { before, work, standing, at }: Change): void {
  if (work.kind === "request" && work.item) followRequest(store, work.item, work.id, standing, at);
  if (work.kind === "discovery" && work.todos && !(before?.kind === "discovery" && before.todos))
    propose(store, work, at);
  if (work.kind !== "sprint" || work.superseded) return;
  const wasClosed = before?.kind === "sprint" ? isClosed(before) : true;
  if (!isClosed(work)) {
    if (wasClosed) select(store, work, at);
  } else if (!wasClosed || (work.halted === "cancelled" && before?.halted !== "cancelled")) closeOut(store, work, at);
}

export function newItem(store: Store, text: string, fields: Partial<Item>, at: number): Item {
  const title = titleOf(text);
  return {
    ...{
      id: newId(store, "b"),
      title,
      summary: text === title ? "" : text,
      kind: "feature",
      source: "user",
      status: "pending",
    },
    ...{ acceptance_criteria: [], priority_rank: 0, work: null, failures: 0, reason: "", blocked_at: null },
    ...{ created_at: at, updated_at: at },
    ...fields,
  };
}

function followRequest(store: Store, id: string, work: string, { status, reason }: Standing, at: number): void {
  const item = findItem(store, id);
  const next = (
    { running: "selected", completed: "done", cancelled: "dropped", blocked: "blocked", failed: "blocked" } as const
  )[status];
  const taken = item?.status === "selected" && item.work !== work;
  if (item && item.status !== next && !taken)
    saveItem(store, { ...item, status: next, work, reason: next === "blocked" ? reason : "", blocked_at: null }, at);
}

function propose(store: Store, discovery: Discovery, at: number): void {
  for (const { title, notes, acceptance_criteria } of discovery.todos ?? []) {
    const status = discovery.needsApproval ? "proposed" : "pending";
    const item = newItem(
      store,
      title,
      { source: "sourcer", kind: "chore", status, acceptance_criteria, reason: notes },
      at,
    );
    // What a person has dropped is not proposed again.
    if (!findDuplicate(store, item, [...OPEN, "dropped"])) saveItem(store, item);
  }
}

/** The items that a sprint's requirements came from, and those that its own earlier closeout made. */
function itemsOf(store: Store, sprint: Sprint, at: number): Item[] {
  const texts = [...sprint.requirements, ...sprint.board.todos.map(({ title }) => ({ text: title, item: undefined }))];
  const items = texts.flatMap((requirement) => itemFor(store, sprint, requirement, at) ?? []);
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

function itemFor(
  store: Store,
  sprint: Sprint,
  { text, item }: Pick<Gap, "text" | "item">,
  at: number,
): Item | undefined {
  if (item) return findItem(store, item);
  const recovery = findDuplicate(store, newItem(store, text, {}, at), OPEN);
  return recovery?.work === sprint.id ? recovery : undefined;
}

function select(store: Store, sprint: Sprint, at: number): void {
  for (const item of itemsOf(store, sprint, at)) {
    if (OPEN.includes(item.status)) saveItem(store, { ...item, status: "selected", work: sprint.id }, at);
  }
}

function closeOut(store: Store, sprint: Sprint, at: number): void {
  const cancelled = sprint.halted === "cancelled";
  const open = new Set<string>();
  // What is left of a second try is no first try, whatever the planner called it this time.
  const failures = Math.max(
    0,
    ...sprint.requirements.map(({ item }) => (item && findItem(store, item)?.failures) || 0),
  );
  for (const gap of gapsOf(sprint)) {
    const known = itemFor(store, sprint, gap, at);
    const item =
      known ??
      newItem(
        store,
        gap.text,
        { source: "recovery", acceptance_criteria: gap.criteria, work: sprint.id, failures },
        at,
      );
    // A goal's sourcer decides what follows its sprint, and a plan that was never taken up leaves nothing to recover.
    const recover =
      !cancelled && sprint.origin !== "goal" && sprint.board.todos.length > 0 && !findDuplicate(store, item, OPEN);
    if (known ? !OPEN.includes(known.status) : !recover) continue;
    open.add(item.id);
    if (cancelled)
      saveItem(store, { ...item, status: "blocked", reason: "Its sprint was cancelled.", blocked_at: null }, at);
    else if (gap.fate === "asked")
      saveItem(store, { ...item, status: "blocked", reason: gap.reason, blocked_at: null }, at);
    else if (gap.fate === "failed") saveItem(store, afterFailure(item, gap.reason, sprint.ownerCommit), at);
    else
      saveItem(
        store,
        { ...item, status: sprint.stopped && !gap.item ? "proposed" : "pending", reason: gap.reason },
        at,
      );
  }
  const met = new Set(traceRequirements(sprint).flatMap((trace) => (trace.met && trace.item) || []));
  for (const item of itemsOf(store, sprint, at)) {
    if (item.status === "selected" && !open.has(item.id) && (met.has(item.id) || item.source === "recovery")) {
      saveItem(store, { ...item, status: "done", reason: "" }, at);
    }
  }
}
