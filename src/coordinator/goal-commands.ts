import { capFor } from "../cost/caps.ts";
import { messageOf, UsageError } from "../errors.ts";
import type { Store } from "../store/database.ts";
import { spendOf } from "../store/ledger.ts";
import { listWork, loadWork, requireWork } from "../store/work.ts";
import { closeoutReason, gapsOf } from "../workflow/closeout.ts";
import { type Goal, type GoalSprint, newGoal, openSprintOf } from "../workflow/goal.ts";
import { standingOf } from "../workflow/machines.ts";
import { isClosed, type Sprint } from "../workflow/sprint.ts";
import type { Handler, Team } from "./handlers.ts";
import { newId } from "./ids.ts";
import { launchSprint, openSprint, withEarlierSprints } from "./sprint-start.ts";
import { findTarget } from "./target.ts";
import { agreeTerms } from "./terms.ts";

function currentGoal(store: Store): Goal | undefined {
  const [row] = listWork(store, { kind: "goal", statuses: ["running", "blocked", "failed"], limit: 1 });
  return row && (loadWork(store, row.id) as Goal);
}

export const startGoal: Handler<"goal_start"> = async (
  { runtime, scheduler },
  { objective, stopCondition, cwd, options },
  env,
) => {
  const { store } = runtime;
  const settings = await runtime.settings(env);
  const { target, notes: where } = await findTarget(runtime.workspace, cwd, settings.env);
  const { terms, notes } = await agreeTerms({ settings, scope: "sprint", options });
  const other = currentGoal(store);
  if (other)
    throw new UsageError(
      `Goal ${other.id} is not finished, and one is pursued at a time. End it with: tightship goal cancel`,
    );
  const id = newId(store, "g");
  scheduler.start(newGoal({ ...terms, id, objective, stopCondition, target: withEarlierSprints(store, target) }), env);
  return { work: id, notes: [...where, ...notes] };
};

/** What the goal's closed sprints and its own calls have left of a cap on the whole goal. */
export function leftOfGoal(store: Store, goal: Goal, cap: number): number {
  const own = spendOf(store, { work: goal.id });
  return Math.max(
    goal.sprints.reduce((left, sprint) => left - sprint.usd, cap - own.usd - own.heldUsd),
    0,
  );
}

/** Tells the goal how its sprint stands, and starts the next one when no other is open. */
export async function pursueGoal(team: Team): Promise<void> {
  const goal = currentGoal(team.runtime.store);
  if (!goal) return;
  const known = openSprintOf(goal);
  try {
    await (known ? followSprint(team, goal, known) : startNextSprint(team, goal));
  } catch (error) {
    team.scheduler.apply(goal.id, { type: "stall", block: { cause: "setup", message: messageOf(error) } });
  }
}

async function followSprint({ runtime, scheduler }: Team, goal: Goal, known: GoalSprint): Promise<void> {
  const { store } = runtime;
  const sprint = loadWork(store, known.id) as Sprint;
  const now = progressOf(store, sprint);
  if (now.state === known.state && (now.state === "running" || goal.lane.blocked)) return;
  const { env } = await runtime.settings(scheduler.envOf(goal.id));
  const found = now.state === "closed" ? await findTarget(runtime.workspace, goal.target.repository, env) : undefined;
  const changed = {
    type: "sprint_changed",
    sprint: now,
    target: found && withEarlierSprints(store, found.target),
  } as const;
  // An owner who ends the sprint by hand does not want the next one to start.
  scheduler.apply(
    goal.id,
    sprint.stopped || sprint.halted === "cancelled" ? [changed, { type: "interrupt" }] : changed,
  );
}

async function startNextSprint(team: Team, goal: Goal): Promise<void> {
  const { runtime, scheduler } = team;
  const { store } = runtime;
  const pursued = () => scheduler.active().includes(goal.id) && requireWork(store, goal.id).status === "running";
  const other = openSprint(store);
  if (!goal.proposal || !pursued() || (other && (team.daemon || scheduler.active().includes(other.id)))) return;
  const { milestone, requirements, summary } = goal.proposal;
  const env = scheduler.envOf(goal.id);
  const { config } = await runtime.settings(env);
  const cap =
    goal.totalCap === undefined
      ? undefined
      : Math.min(leftOfGoal(store, goal, goal.totalCap), capFor("sprint", config).usd);
  const brief = `It serves this goal: ${goal.objective}\n${summary}`;
  const plan = { milestone, requirements, brief, attachments: [], yes: true, cwd: goal.target.repository };
  const launched = (sprint: Sprint) =>
    scheduler.apply(goal.id, { type: "sprint_changed", sprint: progressOf(store, sprint) });
  await launchSprint(
    team,
    { ...plan, origin: "goal", options: { ...goal.options, cap }, wanted: pursued, launched },
    env,
  );
}

function progressOf(store: Store, sprint: Sprint): GoalSprint {
  const { status, cause = "interrupted", reason } = standingOf(sprint);
  const state = isClosed(sprint) ? "closed" : status === "running" ? "running" : "paused";
  const spend = spendOf(store, { work: sprint.id });
  const gaps = gapsOf(sprint).map((gap) => `Not done: ${gap.text} (${gap.reason})`);
  return {
    ...{ id: sprint.id, milestone: sprint.title, state },
    block: state === "paused" ? { cause, message: `Sprint ${sprint.id}: ${reason}` } : undefined,
    summary: state === "closed" ? [closeoutReason(sprint).reason, ...gaps].join("\n") : "",
    commits: sprint.board.todos.filter((todo) => todo.commit && todo.delivered).length,
    delivered:
      sprint.delivery.commit === undefined
        ? undefined
        : { branch: sprint.delivery.branch, commit: sprint.delivery.commit },
    usd: state === "closed" ? spend.usd + spend.heldUsd : 0,
  };
}
