import { copyAttachments, saveAttachments } from "../config/attachments.ts";
import type { Env } from "../config/env.ts";
import type { Config } from "../config/schema.ts";
import { UsageError } from "../errors.ts";
import { listItems, READY } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import { listWork, loadWork } from "../store/work.ts";
import type { Item } from "../workflow/backlog-item.ts";
import { isClosed, newSprint, type Requirement, type Sprint } from "../workflow/sprint.ts";
import type { Target } from "../workflow/work.ts";
import type { CommandOf, Receipt } from "./commands.ts";
import type { Team } from "./handlers.ts";
import { newId } from "./ids.ts";
import { nextTimeOfDay } from "./slots.ts";
import { findTarget } from "./target.ts";
import { agreeTerms } from "./terms.ts";

const EARLIER_SPRINTS = 20;

function recentSprints(store: Store, limit: number): Sprint[] {
  return listWork(store, { kind: "sprint", limit }).map(({ id }) => loadWork(store, id) as Sprint);
}

export function latestSprint(store: Store): Sprint | undefined {
  return recentSprints(store, 1)[0];
}

export function openSprint(store: Store): Sprint | undefined {
  const sprint = latestSprint(store);
  return sprint && !isClosed(sprint) ? sprint : undefined;
}

/** A sprint builds on the earlier ones that started from the same branch. */
export function withEarlierSprints(store: Store, target: Target): Target {
  const earlier = recentSprints(store, EARLIER_SPRINTS)
    .filter((sprint) => sprint.delivery.commit && sprint.target.baseBranch === target.baseBranch)
    .map((sprint) => ({ branch: sprint.delivery.branch, from: sprint.ownerCommit }));
  return { ...target, earlier };
}

export function requirementOf(item: Item): Requirement {
  const lines = [
    item.summary.startsWith(item.title.replace(/…$/, "")) ? "" : item.title,
    item.summary,
    ...item.acceptance_criteria.map((criterion) => `Criterion: ${criterion}`),
    item.reason && `Note: ${item.reason}`,
  ];
  return { text: lines.filter(Boolean).join("\n"), item: item.id };
}

/** A manual daily sprint runs until the first cutoff after it starts. */
export function cutoffFor({ sprint }: Config, now: number): number | undefined {
  return sprint.start_mode === "manual_daily" ? nextTimeOfDay(now, sprint.cutoff_time, sprint.timezone) : undefined;
}

function refuseSecondSprint(store: Store): void {
  const open = openSprint(store);
  if (open)
    throw new UsageError(
      `Sprint ${open.id} is still open, and one runs at a time. See it with \`tightship sprint status\`, or end it with \`tightship sprint stop\`.`,
    );
}

/** With no milestone and no requirement, the sprint takes the top of the backlog. */
export async function launchSprint(
  { runtime, scheduler }: Team,
  start: Omit<CommandOf<"sprint_start">, "type"> & {
    origin: Sprint["origin"];
    wanted?(): boolean;
    launched?(sprint: Sprint): void;
  },
  env?: Env,
): Promise<Receipt> {
  const { store, workspace } = runtime;
  const { origin, milestone, brief, source, options } = start;
  refuseSecondSprint(store);
  const settings = await runtime.settings(env);
  const { target, notes: where } = await findTarget(workspace, start.cwd, settings.env);
  const { terms, notes } = await agreeTerms({ settings, scope: "sprint", options });

  // Nothing below waits, so no other command can come between this check and the start.
  if (start.wanted?.() === false) return { notes: [] };
  refuseSecondSprint(store);
  const maxTodos = settings.config.sprint.max_items;
  const fromBacklog = milestone === "" && start.requirements.length === 0;
  const requirements: Requirement[] = fromBacklog
    ? listItems(store, READY, maxTodos).map(requirementOf)
    : start.requirements.map((text) => ({ text }));
  if (fromBacklog && requirements.length === 0) {
    throw new UsageError(
      'The backlog has nothing ready. Give the sprint a --milestone, or add work with: tightship backlog add "TEXT"',
    );
  }
  const id = newId(store, "s");
  saveAttachments(workspace, id, start.attachments);
  for (const { item } of requirements) if (item) copyAttachments(workspace, item, id);
  const at = cutoffFor(settings.config, runtime.clock.now());
  const previous = latestSprint(store);
  const plan = { origin, milestone, brief, requirements, maxTodos, source, confirmed: start.yes };
  const cutoff = at === undefined ? undefined : { at, passed: false };
  const sprint = newSprint({ ...terms, ...plan, id, cutoff, target: withEarlierSprints(store, target) });
  store.transaction(() => {
    if (previous) scheduler.apply(previous.id, { type: "supersede" });
    scheduler.start(sprint, env);
    start.launched?.(sprint);
  });
  return { work: id, notes: [...where, ...notes] };
}
