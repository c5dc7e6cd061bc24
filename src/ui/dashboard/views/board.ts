import { countItems, listItems, READY } from "../../../store/backlog.ts";
import { listWork, loadWork } from "../../../store/work.ts";
import type { ItemStatus } from "../../../workflow/backlog-item.ts";
import { detailsOf } from "../../work-details.ts";
import type { Lookout } from "../lookout.ts";

const ITEMS = 30;
const WORKS = 10;
/** Items that a sprint has taken are on the board as its todos. */
const UNTAKEN: ItemStatus[] = [...READY, "proposed", "blocked"];

export type Board = ReturnType<typeof viewBoard>;

/** The backlog, and the todos of all that runs and of the newest other work. */
export function viewBoard({ read, live }: Lookout) {
  return read((store) => {
    const active = live.active();
    const counts = countItems(store);
    const newest = listWork(store, { statuses: ["running", "blocked", "failed", "completed"], limit: WORKS });
    const todos = [...new Set([...active, ...newest.map(({ id }) => id)])].flatMap((work) =>
      detailsOf(loadWork(store, work)).todos.map(({ number, title, stage, risk, blocked, commit, revisions }) => ({
        ...{ work, number, title, stage, risk, commit, revisions },
        blocked: blocked?.message ?? null,
        running: active.includes(work),
      })),
    );
    return {
      items: listItems(store, UNTAKEN, ITEMS).map(({ id, title, kind, status, reason }) => ({
        id,
        title,
        kind,
        status,
        reason,
      })),
      item_count: UNTAKEN.reduce((sum, status) => sum + (counts[status] ?? 0), 0),
      todos,
    };
  });
}
