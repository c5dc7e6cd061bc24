import type { Job } from "./job.ts";
import { type Request, requestMachine } from "./request.ts";
import type { Machine, Standing, WorkEvent } from "./work.ts";

export type Work = Request;

const MACHINES: { [Kind in Work["kind"]]: Machine<Extract<Work, { kind: Kind }>> } = {
  request: requestMachine,
};

function machineOf(work: Work): Machine<Work> {
  return MACHINES[work.kind];
}

export function reduce<State extends Work>(work: State, event: WorkEvent): State {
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

/** Whether a reply from the owner would reach a role. */
export function isWaiting(work: Work): boolean {
  return machineOf(work).isWaiting(work);
}

export function capScopeOf(work: Pick<Work, "kind">) {
  return MACHINES[work.kind].cap;
}
