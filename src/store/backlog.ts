import { UsageError } from "../errors.ts";
import { fingerprintOf, ITEM_KINDS, type Item, type ItemStatus } from "../workflow/backlog-item.ts";
import type { Store } from "./database.ts";
import { recordEvent } from "./work.ts";

export const READY: ItemStatus[] = ["pending", "carried_over"];
export const OPEN: ItemStatus[] = [...READY, "proposed", "selected", "blocked"];

const IN_STATUSES = "status IN (SELECT value FROM json_each(?))";

export function saveItem(store: Store, item: Item, at = item.updated_at): void {
  const pad = (number: number) => String(number).padStart(16, "0");
  const turn = [
    pad(item.priority_rank || 1e15),
    Number(item.source !== "user"),
    ITEM_KINDS.indexOf(item.kind),
    pad(item.created_at),
  ];
  store.transaction(() => {
    store.run(
      `INSERT INTO backlog (id, fingerprint, status, turn, item) VALUES (@id, @fingerprint, @status, @turn, @item)
       ON CONFLICT (id) DO UPDATE SET status = @status, turn = @turn, item = @item`,
      {
        id: item.id,
        fingerprint: fingerprintOf(item.title, item.summary),
        status: item.status,
        turn: turn.join(),
        item: JSON.stringify({ ...item, updated_at: at }),
      },
    );
    recordEvent(
      store,
      item.id,
      Object.assign({ type: "backlog" }, { status: item.status, work: item.work, reason: item.reason }),
      at,
    );
  });
}

export function findItem(store: Store, id: string): Item | undefined {
  return items(store, "id = ?", id.trim())[0];
}

export function requireItem(store: Store, id: string): Item {
  const item = findItem(store, id);
  if (!item) throw new UsageError(`No backlog item has the id ${id}. See the ids with: tightship backlog list`);
  return item;
}

/** The newest item with the same words, in one of these statuses. */
export function findDuplicate(
  store: Store,
  { title, summary }: Pick<Item, "title" | "summary">,
  statuses: readonly ItemStatus[],
): Item | undefined {
  return items(
    store,
    `fingerprint = ? AND +${IN_STATUSES} ORDER BY seq DESC LIMIT 1`,
    fingerprintOf(title, summary),
    JSON.stringify(statuses),
  )[0];
}

/** In the order in which sprints take them: by rank, the user's own first, by kind, then oldest first. */
export function listItems(store: Store, statuses: readonly ItemStatus[], limit = -1, offset = 0): Item[] {
  const page = `SELECT seq FROM backlog WHERE ${IN_STATUSES} ORDER BY turn, seq LIMIT ? OFFSET ?`;
  return items(store, `seq IN (${page}) ORDER BY turn, seq`, JSON.stringify(statuses), limit, offset);
}

export function newestItems(store: Store, status: ItemStatus, limit: number): Item[] {
  return items(
    store,
    "seq IN (SELECT seq FROM backlog WHERE status = ? ORDER BY seq DESC LIMIT ?) ORDER BY seq DESC",
    status,
    limit,
  );
}

export function countItems(store: Store): Partial<Record<ItemStatus, number>> {
  const rows = store.all<{ status: ItemStatus; count: number }>(
    "SELECT status, count(*) AS count FROM backlog GROUP BY status",
  );
  return Object.fromEntries(rows.map((row) => [row.status, row.count]));
}

function items(store: Store, where: string, ...parameters: unknown[]): Item[] {
  return store
    .all<{ item: string }>(`SELECT item FROM backlog WHERE ${where}`, ...parameters)
    .map((row) => JSON.parse(row.item));
}
