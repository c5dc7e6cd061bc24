import { plural } from "../../plural.ts";
import { expectResult, type Job, type JobResult, type JobSpec } from "../job.ts";
import { caveats } from "../pipeline.ts";
import { afterPanelStage, isPanelJob } from "../review-stage.ts";
import { applyToSolo, soloStanding, takeBaseline } from "../solo.ts";
import { newTodo, type Todo } from "../todo.ts";
import { CANCELLED, type JobEvent, type Machine, stoppedBy, type WorkEvent } from "../work.ts";
import { squadJobs } from "./jobs.ts";
import { requirementsOf } from "./memory.ts";
import { faultsOf, mayFinish, objectors } from "./obstacles.ts";
import { afterGates, afterTurn, planTurns, withdrawAgreement } from "./rounds.ts";
import { afterSecurityReview } from "./security.ts";
import type { Squad, SquadEvent } from "./state.ts";

export const squadMachine: Machine<Squad, SquadEvent> = {
  cap: "sprint",

  apply(squad, event) {
    if (event.type === "job_done" || event.type === "job_failed") {
      const job = squadJobs(squad).find(({ id }) => id === event.job);
      if (job) afterEnding(squad, job, event);
    } else if (squad.halted === "cancelled") return;
    else if (event.type === "retune") retune(squad, event);
    else {
      if (event.type === "resume") beforeResume(squad, event);
      applyToSolo(squad, event, []);
    }
    planTurns(squad);
  },

  jobs: squadJobs,

  isWaiting: (squad) => squad.lane.blocked !== undefined || isOutOfRounds(squad),

  standing(squad) {
    if (squad.halted === "cancelled" && !squad.delivery.commit) return CANCELLED;
    if (squadJobs(squad).length > 0) return { status: "running", reason: "" };
    if (isOutOfRounds(squad)) return stoppedBy({ cause: "round_limit", message: whyUnfinished(squad) });
    return soloStanding(squad, squad.delivery.commit && whatWasDone(squad));
  },
};

export function isOutOfRounds(squad: Squad): boolean {
  return squad.checked !== undefined && squad.queue.length === 0 && !squad.commit && !mayFinish(squad);
}

function afterEnding(squad: Squad, job: Job, event: JobEvent): void {
  if (isPanelJob(job)) {
    const verdict = afterPanelStage(squad.lane, job, event);
    if (verdict) afterSecurityReview(squad, verdict);
  } else if (event.type === "job_failed") {
    squad.lane.blocked = event.failure;
    squad.draft = event.tree ?? squad.draft;
  } else {
    squad.lane.turn++;
    afterJob(squad, job.spec, event.result);
  }
}

function afterJob(squad: Squad, spec: JobSpec, result: JobResult): void {
  switch (spec.type) {
    case "baseline": {
      takeBaseline(squad, result);
      const { run } = expectResult(result, "baseline");
      Object.assign(squad, { tree: run.tree, checked: { run, changes: [], guarded: [] } });
      return;
    }
    case "gates":
      afterGates(squad, expectResult(result, "gates"));
      return;
    case "commit":
      squad.commit = expectResult(result, "commit").commit;
      return;
    case "deliver": {
      const { branch, merge } = expectResult(result, "deliver");
      squad.delivery = { branch, merge, commit: spec.commit };
      return;
    }
    default:
      afterTurn(squad, expectResult(result, "turn"));
  }
}

function beforeResume(squad: Squad, { terms, answer, target }: Extract<WorkEvent, { type: "resume" }>): void {
  if (squad.commit) return;
  if (answer !== undefined) {
    if (!squad.lane.blocked) squad.lane.history.push({ from: "owner", summary: answer });
    withdrawAgreement(squad);
  }
  if (target && !squad.baseline) squad.target = target;
  if (terms.policy.checks !== squad.policy.checks) delete squad.checked;
}

function retune(squad: Squad, { tuning, rounds }: SquadEvent): void {
  // The owner may have mended what the gates lacked, which no agent could.
  if (isOutOfRounds(squad) && !squad.checked?.run.passed) delete squad.checked;
  squad.tuning = tuning;
  squad.rounds += rounds;
}

/** A squad delivers one change, so reports and displays show it as they show one todo. */
export function asTodo(squad: Squad): Todo {
  const { title, memory, checked, evidence, flakes, commit, round } = squad;
  const planned = { title, acceptance_criteria: requirementsOf(memory), files: squad.allowed, notes: "" };
  return {
    ...newTodo({ ...planned, depends_on: [], requirements: [], risk: "medium" }, 1),
    ...{ stage: commit ? "done" : round === 0 ? "waiting" : "build", blocked: squad.lane.blocked },
    ...{ base: squad.target.base, tree: squad.draft ?? squad.tree, commit, evidence, flakes },
    ...{ gates: checked?.run, changes: checked?.changes ?? [], guarded: checked?.guarded ?? [] },
    findings: memory.findings,
    failedAttempts: Math.max(round - 1, 0),
  };
}

function whatWasDone(squad: Squad): string {
  const done = `Built in ${squad.round} of ${plural(squad.rounds, "round")}, and every agent passed the final tree.`;
  return [done, ...caveats({ board: { todos: [asTodo(squad)] }, delivery: squad.delivery })].join("\n");
}

function whyUnfinished(squad: Squad): string {
  const names = objectors(squad);
  const objection = names.length > 0 ? [`Not passed by: ${names.join(", ")}.`] : [];
  return [
    `Not finished after ${plural(squad.rounds, "round")}. The work is kept.`,
    ...faultsOf(squad),
    ...objection,
  ].join("\n");
}
