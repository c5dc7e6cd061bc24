import type { FileChange, GateRun, GuardedChange } from "../evidence.ts";
import type { JobResult } from "../job.ts";
import { newLane } from "../lane.ts";
import { branchFor, titleOf } from "../request.ts";
import type { Evidence } from "../results.ts";
import type { PanelLane } from "../review-stage.ts";
import type { Survey } from "../solo.ts";
import type { Target, Terms } from "../work.ts";
import { type Memory, newMemory, type Purpose } from "./memory.ts";
import type { Profile, Tuning } from "./profile.ts";

interface Project {
  prompt: string;
  /** The folder that holds the prompt. */
  folder: string;
  /** The squad made the repository, so there is nothing in it to protect, and the result is checked out. */
  created: boolean;
  profile: Profile;
  tuning: Tuning;
  rounds: number;
}

export interface Squad extends Survey, Project {
  kind: "squad";
  lane: PanelLane;
  /** 0 until the first round starts. */
  round: number;
  /** The turns that are left in this round. */
  queue: { member: string; purpose: Purpose }[];
  memory: Memory;
  /** The project as the last whole turn left it, and what a turn that was cut short had made of that. */
  tree: string;
  draft?: string;
  /** What the gates found on `tree`, against the base commit. Absent while they have still to run. */
  checked?: { run: GateRun; changes: FileChange[]; guarded: GuardedChange[] };
  /** What was said of `tree`, by speaker. Any change of the tree empties this. */
  votes: { by: string; round: number; agrees: boolean }[];
  evidence: Evidence[];
  /** The guarded files that the pm has allowed to change, and those that it has had its one look at. */
  allowed: string[];
  shown: string[];
  flakes: string[];
  /** Gate runs in a row that were red, which move the engineer up a class. */
  redRuns: number;
  message: string;
  commit?: string;
  delivery: Omit<Extract<JobResult, { type: "deliver" }>, "type"> & { commit?: string };
}

/** Sent with a resume. `rounds` are added to those that the squad has. */
export type SquadEvent = { type: "retune"; tuning: Tuning; rounds: number };

export function newSquad(start: Terms & Project & { id: string; target: Target }): Squad {
  const title = titleOf(start.prompt.replace(/^#+\s+/, ""));
  return {
    ...start,
    ...{ kind: "squad", title, detected: [], byProducts: [], lane: newLane() },
    ...{ round: 0, queue: [], memory: newMemory(), tree: "", votes: [], evidence: [] },
    ...{ allowed: [], shown: [], flakes: [], redRuns: 0, message: "" },
    delivery: { branch: branchFor(start.id, title) },
  };
}
