import { expectResult, type Job, type Place } from "./job.ts";
import type { Block } from "./lane.ts";
import { disputes } from "./review-findings.ts";
import type { LensCall, PanelPlan, PanelSpec } from "./review-plan.ts";
import type { Remark } from "./review-schemas.ts";
import type { JobEvent } from "./work.ts";

/**
 * lenses, side by side -> arbiter?
 * A review is one panel, and so is the review stage of a high-risk todo.
 */
export interface Panel extends Omit<PanelPlan, "calls" | "memory"> {
  calls: (LensCall & Turn & { seat?: number; objects?: boolean })[];
  arbiter: Turn & { disputes: number[][] };
  /** Only ever added to, since calls and the arbiter name remarks by position. */
  remarks: Remark[];
  seen: string[];
  resolved: Remark[];
}

interface Turn {
  stage: "waiting" | "running" | "done" | "failed";
  /** Counts the answers, and so names the next job. */
  turn: number;
  failure?: Block;
}

/** Lenses that run at once. */
const SEATS = 6;
const MAX_DISPUTES = 30;

export function newPanel({ calls, memory, ...plan }: PanelPlan): Panel {
  const panel: Panel = {
    ...plan,
    calls: calls.map((call) => ({ ...call, stage: "waiting", turn: 0 })),
    arbiter: { stage: "waiting", turn: 0, disputes: [] },
    remarks: [...memory.open],
    seen: memory.seen,
    resolved: memory.resolved,
  };
  advance(panel);
  return panel;
}

/** `lane` gives the jobs their ids. `place` is the code that lenses may read, each in a worktree of its own. */
export function panelJobs(panel: Panel, lane: Omit<Job, "spec">, place?: Place): Job[] {
  const { shelf, calls, arbiter } = panel;
  const idOf = (index: number) => `${lane.id}/lens-${index}-${calls[index]?.turn}`;
  const lenses = calls.flatMap(({ stage, turn: _, seat = 0, ...call }, index): Job[] => {
    if (stage !== "running") return [];
    const isSibling = (other: LensCall) => other.slice === call.slice && other.class === call.class;
    const siblings = calls.filter(isSibling);
    const first = calls.findIndex((other) => isSibling(other) && other.stage === "running");
    const cached = first === index || siblings.some((other) => other.stage === "done");
    const own = call.reads && place ? { ...place, slot: (place.slot + 1) * 1000 + seat } : undefined;
    const spec: PanelSpec = { type: "lens", shelf, index, call, hasSibling: siblings.length > 1, place: own };
    return [{ ...lane, id: idOf(index), spec, after: cached ? undefined : idOf(first) }];
  });
  if (arbiter.stage !== "running") return lenses;
  const spec: PanelSpec = {
    type: "arbiter",
    shelf,
    disputes: arbiter.disputes.map((group) => remarksAt(panel, group)),
  };
  return [...lenses, { ...lane, id: `${lane.id}/arbiter-${arbiter.turn}`, spec }];
}

export function afterPanelJob(panel: Panel, { spec }: Job, event: JobEvent): void {
  const call = spec.type === "lens" ? panel.calls[spec.index] : undefined;
  const turn = call ?? panel.arbiter;
  if (event.type === "job_failed") Object.assign(turn, { stage: "failed", failure: event.failure });
  else if (call) afterLens(panel, call, event);
  else {
    const { rulings } = expectResult(event.result, "arbiter");
    for (const [index, group] of panel.arbiter.disputes.entries()) {
      for (const remark of remarksAt(panel, group)) {
        Object.assign(remark, { judged: true, ruling: rulings[index] ?? remark.ruling });
      }
    }
    panel.arbiter = { stage: "waiting", turn: turn.turn + 1, disputes: [] };
  }
  advance(panel);
}

function afterLens(panel: Panel, call: Panel["calls"][number], { result }: JobEvent & { type: "job_done" }): void {
  const { report, remarks } = expectResult(result, "lens");
  call.turn++;
  if (report.outcome === "block") {
    Object.assign(call, { stage: "failed", failure: { cause: "invalid_result", message: report.summary } });
    return;
  }
  Object.assign(call, { stage: "done", objects: report.outcome !== "advance" });
  // An objection with no finding would otherwise read as a clean result.
  const objection: Remark = { lens: call.lens, path: "", quote: "", severity: "high", message: report.summary };
  panel.remarks.push(...(call.objects && remarks.length === 0 ? [objection] : remarks));
}

/** Runs again what failed. What was done is kept. */
export function retryPanel(panel: Panel): void {
  for (const turn of [...panel.calls, panel.arbiter]) {
    if (turn.stage !== "failed") continue;
    // The arbiter keeps its disputes, because its journal is about those.
    turn.stage = turn === panel.arbiter ? "running" : "waiting";
    delete turn.failure;
  }
  advance(panel);
}

function advance(panel: Panel): void {
  const { calls, arbiter } = panel;
  if (isPaused(panel)) return;
  const taken = calls.filter(({ stage }) => stage === "running").map(({ seat }) => seat);
  const free = Array.from({ length: SEATS }, (_, seat) => seat).filter((seat) => !taken.includes(seat));
  const starting = calls.filter(({ stage }) => stage === "waiting").slice(0, free.length);
  for (const call of starting) Object.assign(call, { stage: "running", seat: free.shift() });
  if (taken.length + starting.length > 0 || arbiter.stage !== "waiting") return;
  arbiter.disputes = disputes(openRemarks(panel))
    .slice(0, MAX_DISPUTES)
    .map((group) => group.map((remark) => panel.remarks.indexOf(remark)));
  if (arbiter.disputes.length > 0) arbiter.stage = "running";
}

/** Whether any further call would only fail in the same way. One outage may be one model's. */
function isPaused({ calls }: Panel): boolean {
  const count = (...causes: string[]) => calls.filter(({ failure }) => causes.includes(failure?.cause ?? "")).length;
  return count("cap", "auth", "quota") > 0 || count("outage") > 1;
}

function remarksAt({ remarks }: Panel, positions: readonly number[]): Remark[] {
  return positions.flatMap((position) => remarks[position] ?? []);
}

/** An earlier remark stays until every call that was asked about it has answered. */
export function openRemarks({ calls, remarks }: Panel): Remark[] {
  const asked = (done: boolean) =>
    new Set(calls.flatMap(({ stage, rechecks }) => ((stage === "done") === done ? rechecks : [])));
  const [answered, unanswered] = [asked(true), asked(false)];
  return remarks.filter((_, position) => !answered.has(position) || unanswered.has(position));
}
