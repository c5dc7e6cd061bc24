import { basename } from "node:path";
import type { Config } from "../../../config/schema.ts";
import { dayOf } from "../../../coordinator/clock.ts";
import { capFor } from "../../../cost/caps.ts";
import type { Store } from "../../../store/database.ts";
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
  return lookout.read((store) => {
    const { counts, backlog, paused_roles, waiting, last_24h, cluster } = viewStatus(
      store,
      lookout.writer(),
      Date.now(),
    );
    return {
      project: basename(lookout.workspace.root.replace(/(\/workspace)?\/teams_generated$/, "")),
      ...{ counts, backlog, paused_roles, last_24h, cluster },
      day_cap: dayCapOf(store, config),
      waiting: waiting.map((work) => decisionOf(store, work, config)),
      recent: listWork(store, { limit: RECENT }).map((row) => summarizeWork(store, row, active)),
    };
  });
}

export function dayCapOf(store: Store, config: Config) {
  const { usd, explicit } = capFor("day", config);
  return { usd, used: chargedToDay(store, dayOf(Date.now(), config.sprint.timezone), explicit).settled };
}
