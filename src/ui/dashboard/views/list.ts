import { z } from "zod";
import { listWork } from "../../../store/work.ts";
import { summarizeWork } from "../../work-summary.ts";
import type { Lookout } from "../lookout.ts";

const PAGE = 25;

const FILTERS = {
  all: {},
  open: { statuses: ["running", "blocked", "failed"] },
  requests: { kind: "request" },
  sprints: { kind: "sprint" },
  reviews: { kind: "review" },
} satisfies Record<string, Parameters<typeof listWork>[1]>;

export const listQuerySchema = z.object({
  show: z.enum(Object.keys(FILTERS) as [keyof typeof FILTERS]).default("all"),
  page: z.coerce.number().int().min(1).max(1e9).default(1),
});

export type List = ReturnType<typeof viewList>;

export function viewList({ read, live }: Lookout, { show, page }: z.output<typeof listQuerySchema>) {
  return read((store) => {
    const rows = listWork(store, { ...FILTERS[show], limit: PAGE + 1, offset: (page - 1) * PAGE });
    const work = rows.slice(0, PAGE).map((row) => summarizeWork(store, row, live.active()));
    return { work, show, filters: Object.keys(FILTERS), page, more: rows.length > PAGE };
  });
}
