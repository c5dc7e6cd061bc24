import { capFor } from "../cost/caps.ts";
import { messageOf, UsageError } from "../errors.ts";
import type { Store } from "../store/database.ts";
import { spendOf } from "../store/ledger.ts";
import { listWork, loadWork } from "../store/work.ts";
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

/** Tells the goal how its sprint stands, and starts the next one when no other is open. */
export async function pursueGoal(team: Team): Promise<void> {
  const { runtime, scheduler } = team;
  const { store } = runtime;
  const goal = currentGoal(store);
  if (!goal) return;
  const env = scheduler.envOf(goal.id);
  const known = openSprintOf(goal);
  const other = openSprint(store);
  try {
    if (known) {
      const sprint = loadWork(store, known.id) as Sprint;
      const now = progressOf(store, sprint);
      if (now.state === known.state && (now.state === "running" || goal.lane.blocked)) return;
      const settings = await runtime.settings(env);
      const found =
        now.state === "closed" ? await findTarget(runtime.workspace, goal.target.repository, settings.env) : undefined;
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
    } else if (goal.proposal && scheduler.active().includes(goal.id) && standingOf(goal).status === "running") {
      if (other && (team.daemon || scheduler.active().includes(other.id))) return;
      const { milestone, requirements, summary } = goal.proposal;
      const { config } = await runtime.settings(env);
      const cap =
        goal.options.cap === undefined
          ? undefined
          : Math.min(
              Math.max(goal.options.cap - spendOf(store, { work: goal.id }).usd, 0),
              capFor("sprint", config).usd,
            );
      const start = {
        milestone,
        requirements,
        brief: `It serves this goal: ${goal.objective}\n${summary}`,
        attachments: [],
        yes: true,
      };
      const launched = (id: string) =>
        scheduler.apply(goal.id, { type: "sprint_changed", sprint: progressOf(store, loadWork(store, id) as Sprint) });
      await launchSprint(
        team,
        { ...start, origin: "goal", cwd: goal.target.repository, options: { ...goal.options, cap }, launched },
        env,
      );
    }
  } catch (error) {
    scheduler.apply(goal.id, { type: "stall", block: { cause: "setup", message: messageOf(error) } });
  }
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
    commits: sprint.board.todos.filter((todo) => todo.commit).length,
    delivered:
      sprint.delivery.commit === undefined
        ? undefined
        : { branch: sprint.delivery.branch, commit: sprint.delivery.commit },
    usd: state === "closed" ? spend.usd + spend.heldUsd : 0,
  };
}
