import type { FileChange } from "../evidence.ts";
import type { Job, JobSpec, StepSpec } from "../job.ts";
import { withPanelJobs } from "../review-stage.ts";
import type { Memory, Purpose } from "./memory.ts";
import { faultsOf, mayFinish, unallowedChanges } from "./obstacles.ts";
import { type Member, type Profile, SQUAD_STEPS, type Tuning } from "./profile.ts";
import { nextTurn } from "./rounds.ts";
import { securityJob } from "./security.ts";
import type { Squad } from "./state.ts";

/** What a squad's turn is told, beside the parts of a brief that every step has. */
export interface Turn extends Pick<Squad, "round" | "rounds" | "evidence"> {
  member: Member;
  purpose: Purpose;
  profile: Profile;
  tuning: Tuning;
  memory: Memory;
  /** The tree that the turn's changes are measured from. */
  from: string;
  changes: FileChange[];
  faults: string[];
}

export function squadJobs(squad: Squad): Job[] {
  const { id, lane, target, tree, checked, commit, delivery, created } = squad;
  const job = (spec: JobSpec): Job[] => [{ id: `${id}/main/${lane.turn}`, lane: "main", spec }];
  if (lane.blocked || delivery.commit) return [];
  // A commit that has passed everything is delivered even after a halt, so that the record and the branch agree.
  if (commit) return job({ type: "deliver", commit, branch: delivery.branch, checkOut: created });
  if (squad.halted) return [];
  if (!squad.baseline) return job({ type: "baseline", slot: 1, base: target.base, earlier: [], empty: created });
  if (!checked)
    return job({ type: "gates", place: { slot: 1, base: target.base, tree }, planned: squad.allowed, conflicts: [] });

  const turn = nextTurn(squad);
  if (turn) {
    // A lane of its own makes each turn a fresh conversation. Gates that run again do not rename it, so it keeps its journal.
    const name = `t${squad.memory.talk.length + 1}`;
    return [{ id: `${id}/${name}/${lane.history.length}`, lane: name, spec: turnSpec(squad, turn) }];
  }
  if (!mayFinish(squad)) return [];
  const security = securityJob(squad);
  if (security) return withPanelJobs(lane, { id: `${id}/security/${lane.turn}`, lane: "security", spec: security });
  const gates = checked.run.results.filter(({ status }) => status === "passed").map(({ command }) => command);
  return job({ type: "commit", tree, parent: target.base, message: squad.message || squad.title, todo: 1, gates });
}

function turnSpec(squad: Squad, { member, purpose }: Pick<Turn, "member" | "purpose">): StepSpec {
  const { round, rounds, profile, tuning, memory, evidence, checked, tree } = squad;
  return {
    type: "step",
    step: SQUAD_STEPS[member.role],
    name: `squad_${member.type}`,
    place: { slot: 1, base: squad.target.base, tree: purpose === "guard" ? tree : (squad.draft ?? tree) },
    risk: "medium",
    failedAttempts: squad.redRuns,
    brief: {
      task: squad.prompt,
      history: squad.lane.history,
      gates: checked?.run,
      guarded: purpose === "guard" ? unallowedChanges(squad) : checked?.guarded,
      turn: {
        ...{ member, purpose, round, rounds, profile, tuning, memory, evidence },
        ...{ from: tree, changes: checked?.changes ?? [], faults: faultsOf(squad) },
      },
    },
  };
}
