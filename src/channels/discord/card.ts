import type { Config } from "../../config/schema.ts";
import type { Commander } from "../../coordinator/coordinator.ts";
import { capOf } from "../../coordinator/lineup.ts";
import { nextSlot } from "../../coordinator/slots.ts";
import { latestSprint } from "../../coordinator/sprint-start.ts";
import { formatUsd } from "../../cost/caps.ts";
import { formatSpend } from "../../cost/spend.ts";
import { findItem } from "../../store/backlog.ts";
import { findWork, loadWork, requireWork } from "../../store/work.ts";
import { duration, oneLine } from "../../ui/text.ts";
import { type JobView, viewWork, type WorkView } from "../../ui/work-view.ts";
import type { Item } from "../../workflow/backlog-item.ts";
import { isClosed } from "../../workflow/sprint.ts";
import { maskView } from "../mask-view.ts";
import { cancelButton } from "./buttons.ts";
import { label, lines, roleLabel, when } from "./markup.ts";
import type { Words } from "./post.ts";

const TODOS_SHOWN = 10;
const MARKS = { running: "⏳", blocked: "⏸️", failed: "❌", completed: "✅", cancelled: "🚫" };
const DOING: Record<string, string> = {
  baseline: "Running the gates as they stand",
  research_initial: "researching",
  planner_draft: "planning",
  planner_finalize: "finishing the plan",
  designer_advisory: "advising",
  architect_advisory: "advising",
  architect_guidance: "giving guidance",
  developer_build: "building",
  developer_revision: "revising",
  architect_review: "reviewing",
  qa_validation: "validating",
  sourcer: "looking for the next milestone",
  action: "Running",
  gates: "Running the gates",
  merge: "Merging",
  commit: "Committing",
  deliver: "Delivering",
};

export function heading(work: Pick<WorkView, "id" | "title" | "status">): string {
  return `${MARKS[work.status]} **${label(work.title, 80)}** \`${work.id}\``;
}

/** A goal's own calls are a small part of what it costs. */
export function spendText({ spend, goal }: WorkView): string {
  const sprints = goal?.sprints ?? [];
  const total = formatSpend({ ...spend, usd: sprints.reduce((usd, sprint) => usd + sprint.cost_usd, spend.usd) });
  return sprints.some(({ state }) => state !== "closed") ? `${total}, without the open sprint` : total;
}

export function doing({ step, role }: Pick<JobView, "step" | "role">): string {
  const what = DOING[step] ?? step.replaceAll("_", " ");
  return role ? `${roleLabel(role)}: ${what}` : what;
}

export function todoLines(work: WorkView): string[] {
  const shown = work.todos.length > TODOS_SHOWN ? work.todos.filter(({ stage }) => stage !== "done") : work.todos;
  const rows = shown.slice(0, TODOS_SHOWN).map((todo) => {
    const job = work.timeline.find((other) => other.status === "running" && other.todo === todo.number);
    const mark = todo.stage === "done" ? "✅" : todo.blocked ? "❌" : job ? "⏳" : "▫️";
    return `${mark} ${todo.number}. ${label(todo.title, 50)}${job ? ` · ${doing(job)}` : ""}`;
  });
  const done = work.todos.filter(({ stage }) => stage === "done").length;
  return work.todos.length > TODOS_SHOWN ? [...rows, `${done} of ${work.todos.length} todos are done.`] : rows;
}

/** The progress message of a piece of work or of a backlog item, as it stands now. */
export async function cardOf(team: Commander, id: string, note?: string): Promise<Words> {
  const { store } = team.runtime;
  const { config } = await team.runtime.settings();
  const item = findItem(store, id);
  if (item) return itemCard(await maskView(item), nextFor(team, item, config));

  const row = requireWork(store, id);
  const cap = capOf(loadWork(store, row.id), config);
  const work = await maskView(viewWork(store, row, team.scheduler.active()));
  const running = work.status === "running";
  const several = work.todos.length > 1;
  const jobs = work.timeline.filter((job) => job.status === "running" && !(several && job.todo));
  const sprint = work.goal?.sprints.find(({ state }) => state !== "closed");
  const started = Date.parse(work.created_at);
  const applies = work.spend.unpriced === 0 && (cap.explicit || work.spend.subscription === 0) && !work.goal;
  const facts = [
    work.kind !== "action" && `${spendText(work)}${applies ? ` of ${formatUsd(cap.usd)}` : ""}`,
    running ? `started ${when(started)}` : duration(Date.parse(work.updated_at) - started),
  ];
  return {
    text: lines(
      heading(work),
      running ? jobs.slice(0, 3).map(doing).join(", ") : label(work.reason.split("\n", 1).join(), 200),
      sprint && `Sprint \`${sprint.id}\`: ${label(sprint.milestone, 80)}`,
      ...(several ? todoLines(work) : []),
      facts.filter(Boolean).join(" · "),
      running && note && `-# ${label(note, 200)}`,
    ),
    buttons: running ? [cancelButton(work.id)] : [],
    topic: work.id,
    thread: oneLine(`${work.id} ${work.title}`, 50),
  };
}

function itemCard(item: Item, next: string): Words {
  const mark = { done: "✅", dropped: "🚫", blocked: "⏸️", selected: "⏳" }[item.status as string] ?? "📥";
  return {
    text: lines(`${mark} **${label(item.title, 80)}** \`${item.id}\``, item.reason && label(item.reason, 200), next),
    topic: item.id,
    thread: oneLine(`${item.id} ${item.title}`, 50),
  };
}

/** Follows the director's rules for starting a sprint. */
function nextFor({ runtime: { store, clock } }: Commander, item: Item, { sprint }: Config): string {
  if (item.status === "selected") return `It is being worked on in \`${item.work}\`.`;
  if (item.status === "done") return `Delivered by \`${item.work}\`.`;
  if (item.status === "dropped") return "Dropped.";
  if (item.status === "blocked" || item.status === "proposed") return `It waits for \`approve ${item.id}\`.`;
  const last = latestSprint(store);
  const lastRow = last && findWork(store, last.id);
  const slot = nextSlot(clock.now(), sprint.interval_minutes, sprint.timezone);
  const rested = (lastRow?.updated_at ?? 0) + sprint.interval_minutes * 60_000;
  const start = sprint.mode === "rolling" ? rested : sprint.mode === "wall_clock" || last?.stopped ? slot : 0;
  if (last && !isClosed(last)) return `It is in the backlog, for a sprint after \`${last.id}\`.`;
  if (sprint.start_mode !== "auto") return "It is in the backlog, until you say `start sprint`.";
  return start > clock.now()
    ? `It is in the backlog. The next sprint starts ${when(start)}, or when you say \`start sprint\`.`
    : "It is in the backlog, and a sprint starts in a few seconds.";
}
