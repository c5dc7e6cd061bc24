import { basename, dirname } from "node:path";
import { dayOf } from "../../../coordinator/clock.ts";
import { capFor } from "../../../cost/caps.ts";
import { chargedToDay } from "../../../store/ledger.ts";
import { listWork } from "../../../store/work.ts";
import { viewStatus } from "../../status-view.ts";
import { summarizeWork } from "../../work-summary.ts";
import type { Lookout } from "../lookout.ts";
import { decisionOf } from "./decision.ts";

const RECENT = 8;

export type Overview = ReturnType<typeof viewOverview>;

export function viewOverview(lookout: Lookout) {
  const config = lookout.config();
  const active = lookout.live.active();
  const now = Date.now();
  return lookout.read((store) => {
    const { counts, backlog, paused_roles, waiting, last_24h } = viewStatus(store, lookout.writer(), now);
    const cap = capFor("day", config);
    return {
      project: basename(dirname(lookout.workspace.root)),
      ...{ counts, backlog, paused_roles, last_24h },
      day_cap: { usd: cap.usd, used: chargedToDay(store, dayOf(now, config.sprint.timezone), cap.explicit).settled },
      waiting: waiting.map((work) => decisionOf(store, work, config)),
      recent: listWork(store, { limit: RECENT }).map((row) => summarizeWork(store, row, active)),
    };
  });
}
