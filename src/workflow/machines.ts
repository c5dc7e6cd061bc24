import { type Action, actionMachine } from "./action.ts";
import { type Discovery, discoveryMachine } from "./discovery.ts";
import { type Goal, type GoalEvent, goalMachine } from "./goal.ts";
import type { Job } from "./job.ts";
import { type Parse, parseMachine } from "./parser.ts";
import { type Request, requestMachine } from "./request.ts";
import { type Review, reviewMachine } from "./review.ts";
import { type Sprint, type SprintEvent, sprintMachine } from "./sprint.ts";
import { squadMachine } from "./squad/machine.ts";
import type { Squad, SquadEvent } from "./squad/state.ts";
import type { Machine, Standing, WorkEvent } from "./work.ts";

export type Work = Request | Review | Sprint | Squad | Goal | Discovery | Action | Parse;

/** Any event. One that belongs to a kind of work is sent only to that kind. */
export type Event = WorkEvent | SprintEvent | GoalEvent | SquadEvent;

const MACHINES: { [Kind in Work["kind"]]: Machine<Extract<Work, { kind: Kind }>> } = {
  request: requestMachine,
  review: reviewMachine,
  sprint: sprintMachine,
  squad: squadMachine,
  goal: goalMachine,
  discovery: discoveryMachine,
  action: actionMachine,
  parse: parseMachine,
};

function machineOf(work: Pick<Work, "kind">): Machine<Work, Event> {
  return MACHINES[work.kind];
}

export function reduce<State extends Work>(work: State, event: Event): State {
  const next = structuredClone(work);
  machineOf(work).apply(next, event);
  return next;
}

export function jobsOf(work: Work): Job[] {
  return machineOf(work).jobs(work);
}

export function standingOf(work: Work): Standing {
  return machineOf(work).standing(work);
}

export function isWaiting(work: Work): boolean {
  return machineOf(work).isWaiting(work);
}

export function wakeTimeOf(work: Work): number | undefined {
  return machineOf(work).wakeAt?.(work);
}

export function capScopeOf(work: Pick<Work, "kind">) {
  return machineOf(work).cap;
}
