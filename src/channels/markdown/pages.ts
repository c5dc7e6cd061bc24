import { paragraphs, section } from "../../context/markdown.ts";
import { formatUsd } from "../../cost/caps.ts";
import { listItems, newestItems, OPEN } from "../../store/backlog.ts";
import type { Store } from "../../store/database.ts";
import { jobsOfRole, runningJobs } from "../../store/jobs.ts";
import { listWork } from "../../store/work.ts";
import { inert, inline, markdownTable } from "../../ui/markdown-text.ts";
import { reportOf } from "../../ui/report.ts";
import { estimateText, todoState } from "../../ui/sprint-text.ts";
import { duration } from "../../ui/text.ts";
import type { WorkView } from "../../ui/work-view.ts";
import type { Item } from "../../workflow/backlog-item.ts";

/** Contents by path in the workspace. */
export type Pages = Record<string, string>;

/** Lists show their newest or first rows only, so that a page costs the same to write however much history there is. */
const ROWS = 200;
const ROLE_ROWS = 50;
const SHARED = "shared_workspace";

export function backlogPages(store: Store): Pages {
  const list = (items: Item[]) =>
    markdownTable(
      ["Id", "Rank", "Kind", "Status", "Title", "Note"],
      items.map((item) => [
        inline(item.id),
        String(item.priority_rank || ""),
        item.kind,
        item.status,
        inline(item.title),
        inline(item.reason || (item.work ?? "")),
      ]),
    ) + (items.length === ROWS ? "\n\nThere may be more: `tightship backlog list --all`." : "");
  return {
    [`${SHARED}/backlog.md`]: paragraphs("# Backlog", list(listItems(store, OPEN, ROWS)) || "Nothing is waiting."),
    [`${SHARED}/completed_backlog.md`]: paragraphs(
      "# Completed backlog",
      list(newestItems(store, "done", ROWS)) || "Nothing yet.",
    ),
  };
}

export function rolePages(store: Store, role: string): Pages {
  const running = runningJobs(store).filter((job) => job.role === role);
  const ended = jobsOfRole(store, role, ROLE_ROWS).filter((job) => job.status !== "running");
  return {
    [`${role}/todo.md`]: paragraphs(
      `# ${role}: now`,
      running.map((job) => `- ${job.work}: ${job.name}`).join("\n") || "Nothing.",
    ),
    [`${role}/history.md`]: paragraphs(
      `# ${role}: newest steps`,
      markdownTable(
        ["Started", "Work", "Step", "Outcome", "Summary"],
        ended.map((job) => [
          new Date(job.started_at).toISOString(),
          job.work,
          job.name,
          job.outcome,
          inline(job.summary.slice(0, 400)),
        ]),
      ),
    ),
  };
}

export function workPages(store: Store, work: WorkView): Pages {
  if (work.sprint) return sprintPages(store, work, work.sprint);
  if (work.goal) {
    const sprints = work.goal.sprints.map(({ id, milestone, state, commits, cost_usd }) => [
      `[${id}](../../sprints/${id}/index.md)`,
      inline(milestone),
      state,
      String(commits),
      formatUsd(cost_usd),
    ]);
    const page = paragraphs(
      `# Goal ${work.id}`,
      inert(work.task),
      section("Met when", inert(work.goal.stop_condition)),
      section("Status", `${work.status}. ${inline(work.reason)}`),
      section("Sprints", markdownTable(["Sprint", "Milestone", "State", "Commits", "Cost"], sprints)),
    );
    return { [`${SHARED}/goals/${work.id}/index.md`]: page };
  }
  return (work.kind === "request" || work.kind === "squad") && work.status !== "running"
    ? { [`${SHARED}/${work.kind}s/${work.id}/report.md`]: reportOf(work) }
    : {};
}

function sprintPages(store: Store, work: WorkView, sprint: NonNullable<WorkView["sprint"]>): Pages {
  const board = markdownTable(
    ["Todo", "Title", "Risk", "Requirements", "After", "State"],
    work.todos.map((todo) => [
      String(todo.number),
      inline(todo.title),
      todo.risk,
      todo.requirements.join(", "),
      todo.depends_on.join(", "),
      todoState(todo),
    ]),
  );
  const requirements = sprint.requirements.map(({ number, text }) => `${number}. ${inline(text)}`).join("\n");
  const log = work.timeline.map((job) => [
    job.step,
    String(job.todo ?? ""),
    job.outcome || job.status,
    duration(job.ms),
    inline(job.summary.slice(0, 400)),
  ]);
  const plan = work.todos.map(
    (todo) =>
      `## ${todo.number}. ${inline(todo.title)}\n${todo.criteria.map(({ criterion }) => `- ${inline(criterion)}`).join("\n")}`,
  );
  const heading = `# ${inline(work.title)} (${work.id})\n\nStatus: ${work.status}. ${inline(work.reason)}`;
  const own = {
    kickoff: paragraphs(
      "# Kickoff",
      `Started: ${sprint.origin}${sprint.source ? `, from ${inline(sprint.source)}` : ""}.`,
      inert(sprint.milestone),
      inert(sprint.brief),
      section("Requirements", requirements),
      section("Research", ...sprint.research.map(inert)),
    ),
    milestone: paragraphs("# Milestone", inline(work.title)),
    plan: paragraphs("# Plan", work.todos.length > 0 && `Estimate: ${estimateText(sprint)}.`, ...plan),
    spec: paragraphs("# Spec", inert(sprint.spec)),
    todo_backlog: paragraphs("# Todos", board),
    iteration_log: paragraphs("# Iteration log", markdownTable(["Step", "Todo", "Outcome", "Time", "Summary"], log)),
    ...(sprint.closed && { report: reportOf(work) }),
  };
  const index = paragraphs(
    heading,
    Object.keys(own)
      .map((name) => `- [${name}](${name}.md)`)
      .join("\n"),
  );
  const sprints = listWork(store, { kind: "sprint", limit: ROWS });
  const history = sprints.map((row) => [
    `[${row.id}](../sprints/${row.id}/index.md)`,
    inline(row.title),
    row.status,
    inline(row.reason.split("\n", 1)[0] ?? ""),
  ]);
  return {
    ...Object.fromEntries(
      Object.entries({ ...own, index }).map(([name, text]) => [`${SHARED}/sprints/${work.id}/${name}.md`, text]),
    ),
    ...(own.report && { [`${SHARED}/sprint_history/${work.id}.md`]: own.report }),
    ...(sprints[0]?.id === work.id && { [`${SHARED}/current_sprint.md`]: paragraphs(heading, board) }),
    [`${SHARED}/sprint_history/index.md`]: paragraphs(
      "# Sprints",
      markdownTable(["Sprint", "Milestone", "Status", "Result"], history),
    ),
  };
}
