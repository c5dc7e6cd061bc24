import { knownCost } from "../cost/spend.ts";
import type { Store } from "../store/database.ts";
import { spendOf } from "../store/ledger.ts";
import type { WorkRow } from "../store/work.ts";
import { INTERRUPTED } from "../workflow/work.ts";

export type WorkSummary = ReturnType<typeof summarizeWork>;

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
    next: nextCommand(row.id, cause, reason),
    cost_usd: knownCost(spend),
    spend,
    created_at: new Date(row.created_at).toISOString(),
    updated_at: new Date(row.updated_at).toISOString(),
  };
}

function nextCommand(id: string, cause: WorkRow["cause"], reason: string): string | null {
  switch (cause) {
    case null:
      return null;
    case "question":
    case "empty_plan":
      return `tightship reply ${id} "YOUR ANSWER"`;
    case "cap":
      // The runtime's message names the key where the bound is one that no flag raises, such as the day's.
      return `tightship resume ${id}${reason.includes("Raise caps.") ? "" : " --cap USD"}`;
    case "round_limit":
      return `tightship resume ${id} --rounds N`;
    case "confirmation":
      return "tightship sprint confirm";
    case "gaps":
      return "tightship backlog list";
    default:
      return `tightship resume ${id}`;
  }
}
