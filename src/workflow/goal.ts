import { expectResult } from "./job.ts";
import { type Block, hear, newLane } from "./lane.ts";
import { titleOf } from "./request.ts";
import type { Sourcing } from "./results.ts";
import { describeRun } from "./setback.ts";
import { applyToSolo, type Survey, soloJobs, soloStanding, surveyJob, takeBaseline } from "./solo.ts";
import type { Machine, Target, Terms, WorkEvent } from "./work.ts";

/** (baseline -> sourcer -> sprint)* until the sourcer finds the goal met. */

const MAX_SPRINTS = 20;
const MAX_FRUITLESS_SPRINTS = 2;

export interface GoalSprint {
  id: string;
  milestone: string;
  state: "running" | "paused" | "closed";
  /** Why it is paused. */
  block?: Block;
  summary: string;
  commits: number;
  delivered?: { branch: string; commit: string };
  usd: number;
}

export interface Goal extends Survey {
  kind: "goal";
  objective: string;
  stopCondition: string;
  firstBase: string;
  /** The owner's cap on the goal and all its sprints. `options.cap` is what the sprints have left of it. */
  totalCap?: number;
  /** The next milestone, until a sprint can start on it. */
  proposal?: Sourcing;
  sprints: GoalSprint[];
  /** How many of the sprints came before the owner last resumed it at a limit. */
  forgiven: number;
  met?: string;
}

export type GoalEvent =
  /** `target` is where the next survey starts, once the sprint has closed. */
  | { type: "sprint_changed"; sprint: GoalSprint; target?: Target }
  /** Its next sprint could not start. */
  | { type: "stall"; block: Block };

export function newGoal(start: Terms & Pick<Goal, "id" | "objective" | "stopCondition" | "target">): Goal {
  const empty = { lane: newLane(), detected: [], byProducts: [], sprints: [], forgiven: 0 };
  return {
    ...start,
    ...empty,
    kind: "goal",
    firstBase: start.target.base,
    title: titleOf(start.objective),
    totalCap: start.options.cap,
  };
}

export function openSprintOf(goal: Goal): GoalSprint | undefined {
  return goal.sprints.find((sprint) => sprint.state !== "closed");
}

function jobsOf(goal: Goal) {
  if (goal.met !== undefined || goal.proposal || openSprintOf(goal)) return [];
  const task = [
    `Goal: ${goal.objective}`,
    goal.stopCondition && `It is met when: ${goal.stopCondition}`,
    goal.baseline && `The gates now: ${describeRun(goal.baseline)}`,
    ...goal.sprints.map((sprint, index) => `Sprint ${index + 1}, "${sprint.milestone}": ${sprint.summary}`),
  ]
    .filter(Boolean)
    .join("\n\n");
  const spec = surveyJob(goal, (place, baseline) => {
    const brief = { task, baseline, history: goal.lane.history };
    return { type: "step", step: "sourcer", place, brief, risk: "medium", failedAttempts: 0 };
  });
  return soloJobs(goal, spec);
}

function afterSourcer(goal: Goal, report: Sourcing): void {
  if (hear(goal.lane, "sourcer", report)) return;
  const recent = goal.sprints.slice(goal.forgiven);
  const last = recent.slice(-MAX_FRUITLESS_SPRINTS);
  if (report.goal_met && goal.baseline?.passed) goal.met = report.summary;
  else if (report.goal_met)
    goal.lane.blocked = {
      cause: "question",
      message: `The sourcer finds the goal met, but the gates are red: ${report.summary}`,
    };
  else {
    goal.proposal = report;
    if (last.length === MAX_FRUITLESS_SPRINTS && last.every((sprint) => sprint.commits === 0)) {
      goal.lane.blocked = {
        cause: "sprint_limit",
        message: `${MAX_FRUITLESS_SPRINTS} sprints in a row delivered nothing. ${last.at(-1)?.summary}`,
      };
    } else if (recent.length >= MAX_SPRINTS) {
      goal.lane.blocked = { cause: "sprint_limit", message: `The goal is not met after ${MAX_SPRINTS} sprints.` };
    }
  }
}

function afterSprintChanged(goal: Goal, { sprint, target }: Extract<GoalEvent, { type: "sprint_changed" }>): void {
  goal.sprints = [...goal.sprints.filter(({ id }) => id !== sprint.id), sprint];
  goal.lane.blocked = sprint.block;
  delete goal.proposal;
  if (target) Object.assign(goal, { target, baseline: undefined });
}

function afterResume(goal: Goal, event: Extract<WorkEvent, { type: "resume" }>): void {
  if (goal.lane.blocked?.cause === "sprint_limit") goal.forgiven = goal.sprints.length;
  if (event.answer !== undefined) delete goal.proposal;
  if (event.target)
    Object.assign(goal, {
      target: event.target,
      baseline: undefined,
      lane: { ...goal.lane, turn: goal.lane.turn + 1 },
    });
  if (event.terms.options.cap !== goal.options.cap) goal.totalCap = event.terms.options.cap;
}

export const goalMachine: Machine<Goal, GoalEvent> = {
  cap: "sprint",

  apply(goal, event) {
    if (event.type === "sprint_changed") afterSprintChanged(goal, event);
    else if (event.type === "stall") goal.lane.blocked = event.block;
    else {
      const jobs = jobsOf(goal);
      if (event.type === "resume") afterResume(goal, event);
      const result = applyToSolo(goal, event, jobs);
      if (result?.type === "baseline") takeBaseline(goal, result);
      else if (result) afterSourcer(goal, expectResult(result, "sourcing").report);
    }
    if (goal.totalCap === undefined) return;
    const spent = goal.sprints.reduce((usd, sprint) => usd + sprint.usd, 0);
    goal.options = { ...goal.options, cap: Math.max(goal.totalCap - spent, 0) };
  },

  jobs: jobsOf,
  isWaiting: (goal) =>
    goal.lane.blocked !== undefined && (openSprintOf(goal)?.block?.cause ?? "question") === "question",
  standing: (goal) => soloStanding(goal, goal.met && `The goal is met. ${goal.met}`),
};
