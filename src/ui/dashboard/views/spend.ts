import { z } from "zod";
import { dayOf } from "../../../coordinator/clock.ts";
import { spendGroups } from "../../../store/spend-groups.ts";
import { listWork, loadWork } from "../../../store/work.ts";
import { usageOf } from "../../live/usage.ts";
import { detailsOf } from "../../work-details.ts";
import { summarizeWork } from "../../work-summary.ts";
import type { Lookout } from "../lookout.ts";

const DAY_MS = 86_400_000;
const ESTIMATES = 12;

export const spendQuerySchema = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

export type SpendView = ReturnType<typeof viewSpend>;

/** Whole days in the owner's time zone, ending today. */
export function viewSpend({ read, config, live }: Lookout, { days }: z.output<typeof spendQuerySchema>) {
  const today = Date.parse(dayOf(Date.now(), config().sprint.timezone));
  const first = today - (days - 1) * DAY_MS;
  const names = Array.from({ length: days }, (_, index) => new Date(first + index * DAY_MS).toISOString().slice(0, 10));
  return read((store) => {
    const groups = spendGroups(store, ["day"], names[0]);
    const dearestFirst = (key: "role" | "model") =>
      spendGroups(store, [key], names[0])
        .sort((a, b) => b.usd - a.usd)
        .map((group) => ({ name: group[key], ...usageOf([group]) }));
    const byDay = Map.groupBy(groups, ({ day }) => day);
    const estimates = listWork(store, { kind: "sprint", limit: ESTIMATES }).flatMap((row) => {
      const estimate = row.updated_at >= first && detailsOf(loadWork(store, row.id)).sprint?.estimate;
      return estimate ? { ...summarizeWork(store, row, live.active()), estimate } : [];
    });
    return {
      total: usageOf(groups),
      by_day: names.map((name) => ({ name, ...usageOf(byDay.get(name) ?? []) })),
      by_role: dearestFirst("role"),
      by_model: dearestFirst("model"),
      estimates,
    };
  });
}
