import { countItems, listItems } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import type { ItemStatus } from "../workflow/backlog-item.ts";
import { oneLine, table } from "./text.ts";

export type BacklogView = ReturnType<typeof viewBacklog>;

export function viewBacklog(
  store: Store,
  statuses: readonly ItemStatus[],
  { limit, page }: { limit: number; page: number },
) {
  const counts = countItems(store);
  const total = statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
  const items = listItems(store, statuses, limit, (page - 1) * limit).map((item) => ({
    ...item,
    created_at: new Date(item.created_at).toISOString(),
    updated_at: new Date(item.updated_at).toISOString(),
  }));
  return { items, counts, total, page, pages: Math.ceil(total / limit) };
}

export function backlogText({ items, total, page, pages }: BacklogView): string {
  if (total === 0) return 'The backlog is empty. Add to it with: tightship backlog add "TEXT"';
  const rows = items.map((item) => [
    item.id,
    item.priority_rank > 0 ? String(item.priority_rank) : "-",
    item.kind,
    item.status,
    oneLine(item.title, 72) + (item.status === "blocked" ? ` (${oneLine(item.reason, 80)})` : ""),
  ]);
  const waiting = items.some(({ status }) => status === "proposed" || status === "blocked");
  return [
    table([["ID", "RANK", "KIND", "STATUS", "TITLE"], ...rows]),
    waiting &&
      "Proposed and blocked items wait for `tightship backlog approve ID`, or a question for `tightship reply ID TEXT`.",
    (pages > 1 || page > 1) && `Page ${page} of ${pages}. Choose another with --page.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
