import { dayOf } from "../../coordinator/clock.ts";
import type { Commander } from "../../coordinator/coordinator.ts";
import { capFor, formatUsd } from "../../cost/caps.ts";
import { formatSpend } from "../../cost/spend.ts";
import { plural } from "../../plural.ts";
import { countItems, findItem, listItems, OPEN } from "../../store/backlog.ts";
import { runningJobs } from "../../store/jobs.ts";
import { chargedToDay, spendOf } from "../../store/ledger.ts";
import { pausedRoles } from "../../store/memos.ts";
import { listWork, requireWork, type WorkRow } from "../../store/work.ts";
import { viewWork } from "../../ui/work-view.ts";
import { maskView } from "../mask-view.ts";
import { cardOf, doing, heading } from "./card.ts";
import { label, lines } from "./markup.ts";
import type { Look } from "./order.ts";
import type { Words } from "./post.ts";
import { outcome } from "./stop-message.ts";

const SHOWN = 8;
const DAY_MS = 24 * 3_600_000;

const HELP = lines(
  "Tell me what you want, in any language. These I take word for word:",
  "- `do: TASK` starts at once. `backlog add TASK` waits for a sprint.",
  "- `start sprint`, then `milestone:`, `brief:` and bullets under `requirements:`",
  "- `confirm`, `stop sprint`, `restart sprint`",
  "- `start goal OBJECTIVE`, `stop goal`, `resume goal`",
  "- `status`, `status ID`, `status sprint`, `backlog`, `list`, `cost`, `report ID`",
  "- `cancel ID`, `resume ID cap 10`, `approve ID`, `drop ID`",
  "- `review main..BRANCH`, `review #12`",
  "Type `/` for the same as slash commands.",
);

/** Answers from the store, with no model call. */
export async function answerLook(team: Commander, { at, id }: Look): Promise<Words> {
  const { store } = team.runtime;
  const card = async (of: string) => ({ ...(await cardOf(team, of)), thread: undefined });
  switch (at) {
    case "help":
      return { text: HELP };
    case "team":
      return { text: await teamText(team) };
    case "work":
      return card(id ?? "");
    case "sprint":
    case "goal": {
      const [newest] = listWork(store, { kind: at, limit: 1 });
      return newest ? card(newest.id) : { text: `There has been no ${at} yet. Begin one with \`start ${at}\`.` };
    }
    case "report": {
      const item = findItem(store, id ?? "");
      if (item && item.status !== "done") return card(item.id);
      const [row] = id ? [requireWork(store, item?.work ?? id)] : listWork(store, { limit: 1 });
      return row ? outcome(await maskView(viewWork(store, row, team.scheduler.active()))) : { text: "No work yet." };
    }
    case "list":
      return { text: lines(...(await maskView(listWork(store, { limit: SHOWN }))).map(heading)) || "No work yet." };
    case "backlog":
      return { text: await backlogText(team) };
    case "cost":
      return { text: await costText(team) };
  }
}

async function teamText(team: Commander): Promise<string> {
  const { store, clock } = team.runtime;
  const jobs = runningJobs(store);
  const { running, waiting } = await maskView({
    running: listWork(store, { statuses: ["running"], limit: SHOWN }),
    waiting: listWork(store, { statuses: ["blocked", "failed"], limit: SHOWN }),
  });
  const now = ({ id }: WorkRow) =>
    [...new Set(jobs.filter(({ work }) => work === id).map(({ name, role }) => doing({ step: name, role })))].join(
      ", ",
    );
  const paused = pausedRoles(store);
  return lines(
    running.length === 0 && "Nothing is running.",
    ...running.map((row) => lines(heading(row), now(row) && `-# ${now(row)}`)),
    waiting.length > 0 && "**Waiting for you**",
    ...waiting.map((row) => lines(heading(row), `-# ${label(row.reason, 100)}`)),
    paused.length > 0 && `Paused: ${paused.join(", ")}`,
    `Backlog: ${plural(openItems(team), "item")} · Last 24 h: ${formatSpend(spendOf(store, { since: clock.now() - DAY_MS }))}`,
  );
}

function openItems({ runtime }: Commander): number {
  const counts = countItems(runtime.store);
  return OPEN.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

async function backlogText(team: Commander): Promise<string> {
  const items = await maskView(listItems(team.runtime.store, OPEN, 2 * SHOWN));
  const total = openItems(team);
  if (total === 0) return "The backlog is empty.";
  return lines(
    `**Backlog:** ${plural(total, "item")}${total > items.length ? `, of which the first ${items.length}` : ""}`,
    ...items.map(
      ({ id, title, status }) =>
        `- \`${id}\` ${label(title, 60)}${status === "pending" ? "" : ` (${status.replace("_", " ")})`}`,
    ),
    items.some(({ status }) => status === "proposed" || status === "blocked") &&
      "-# Proposed and blocked items wait for `approve ID` or `drop ID`.",
  );
}

async function costText({ runtime }: Commander): Promise<string> {
  const { store, clock } = runtime;
  const { config } = await runtime.settings();
  const cap = capFor("day", config);
  const today = chargedToDay(store, dayOf(clock.now(), config.sprint.timezone), cap.explicit);
  const since = (name: string, days: number) => {
    const spend = spendOf(store, { since: clock.now() - days * DAY_MS });
    return `${name}: ${formatSpend(spend)} in ${plural(spend.calls, "call")}`;
  };
  return lines(
    `**Today:** ${formatUsd(today.settled)} charged to the day cap of ${formatUsd(cap.usd)}`,
    since("Last 24 hours", 1),
    since("Last 7 days", 7),
    since("Last 30 days", 30),
  );
}
