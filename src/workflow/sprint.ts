import { addTodos, schedule } from "./board.ts";
import { closeoutReason, traceByDefault } from "./closeout.ts";
import type { SprintEstimate } from "./job.ts";
import { stopsEverything } from "./lane.ts";
import {
  applyToPipeline,
  firstBlock,
  hasBlockedRole,
  newPipeline,
  type Pipeline,
  pipelineJobs,
  startsAfresh,
} from "./pipeline.ts";
import { branchFor, titleOf } from "./request.ts";
import { sprintFacts } from "./sprint-brief.ts";
import { CANCELLED, INTERRUPTED, type Machine, stoppedBy, type Target, type Terms, type WorkEvent } from "./work.ts";

/** baseline -> research -> plan -> confirm? -> todos -> (checkpoint -> todos)* -> closed */

export interface Requirement {
  text: string;
  /** The backlog item that it came from. */
  item?: string;
}

export interface Sprint extends Pipeline {
  kind: "sprint";
  origin: "manual" | "scheduled" | "goal";
  milestone: string;
  brief: string;
  spec: string;
  requirements: Requirement[];
  /** How many of the requirements the planner has been given. The rest wait for the next checkpoint. */
  considered: number;
  /** How many of them a plan on the board was made for, and those among them that the planner did not trace. */
  planned: number;
  assumed: number[];
  maxTodos: number;
  confirmed: boolean;
  /** Whether the planner's draft is on the board. */
  planTaken: boolean;
  /** A manual daily sprint starts no new todo after this time. */
  cutoff?: { at: number; passed: boolean };
  /** `sprint stop` closed it, and `sprint restart` may open it again. */
  stopped: boolean;
  /** A later sprint has started, so this one is history. */
  superseded: boolean;
  /** The owner's commit at the start, which the base differs from when earlier sprints are merged into it. */
  ownerCommit: string;
  estimate?: SprintEstimate;
  /** The request that prompted it, for the record. */
  source?: string;
}

export type SprintEvent =
  | { type: "confirm" }
  | { type: "require"; requirement: Requirement }
  | { type: "wrap_up" }
  | { type: "supersede" }
  | { type: "set_cutoff"; at: number };

type Start = Terms & { id: string; target: Target } & Pick<
    Sprint,
    "origin" | "milestone" | "brief" | "requirements" | "maxTodos" | "confirmed" | "cutoff" | "source"
  >;

export function newSprint(start: Start): Sprint {
  const title = titleOf(start.milestone || start.requirements[0]?.text || "Sprint");
  return {
    ...start,
    ...newPipeline({ ...start, title, branch: branchFor(start.id, title), research: true }),
    ...{ kind: "sprint", spec: "", ownerCommit: start.target.base, considered: start.requirements.length },
    ...{ planned: 0, assumed: [], planTaken: false, stopped: false, superseded: false },
  };
}

export function awaitsConfirmation(sprint: Sprint): boolean {
  return sprint.planning.stage === "done" && !sprint.confirmed && !sprint.halted;
}

/** An open sprint is running or paused, and no other may start. A closed one has settled its accounts with the backlog. */
export function isClosed(sprint: Sprint): boolean {
  if (jobsOf(sprint).length > 0) return false;
  if (sprint.superseded || sprint.stopped || sprint.halted === "cancelled") return true;
  if (sprint.halted || awaitsConfirmation(sprint) || stopsEverything(firstBlock(sprint))) return false;
  const { baseline, planning, board, delivery } = sprint;
  if (delivery.blocked) return false;
  // An owner whose sprint could not even begin starts another. One that nobody watches would fail every item in turn.
  if (baseline.blocked) return sprint.origin === "manual";
  if (sprint.origin === "scheduled")
    return !planning.blocked || board.todos.length > 0 || planning.blocked.cause === "empty_plan";
  // Whoever started it by hand is there to answer.
  return (
    !(planning.blocked && board.todos.length === 0) &&
    ![planning, ...board.todos].some((lane) => lane.blocked?.cause === "question")
  );
}

function jobsOf(sprint: Sprint) {
  return pipelineJobs(sprint, (todo) => sprintFacts(sprint, todo)).map((job) =>
    Number(job.lane) > 0 ? { ...job, attribution: `${sprint.id}-t${job.lane}` } : job,
  );
}

function applyEvent(sprint: Sprint, event: WorkEvent | SprintEvent): void {
  switch (event.type) {
    case "confirm":
      if (awaitsConfirmation(sprint)) sprint.confirmed = true;
      return;
    case "require":
      sprint.requirements.push(event.requirement);
      return;
    case "wrap_up":
      sprint.stopped = true;
      sprint.halted ??= "interrupted";
      return;
    case "supersede":
      sprint.superseded = true;
      sprint.halted ??= "interrupted";
      return;
    case "set_cutoff":
      sprint.cutoff = { at: event.at, passed: false };
      return;
    case "wake":
      if (sprint.cutoff) sprint.cutoff.passed = true;
      return;
    case "job_done":
      if (event.result.type === "plan") sprint.estimate = event.result.estimate ?? sprint.estimate;
      break;
    case "resume":
      sprint.stopped = false;
      if (event.target && startsAfresh(sprint)) sprint.ownerCommit = event.target.base;
      if (event.answer !== undefined && sprint.planning.stage === "done" && !sprint.confirmed) {
        sprint.planning.history.push({ from: "owner", summary: event.answer });
        sprint.planning.stage = "plan";
        sprint.considered = sprint.requirements.length;
      }
  }
  applyToPipeline(sprint, event, jobsOf(sprint));
}

function takePlan(sprint: Sprint): void {
  const { planning, board } = sprint;
  const plan = planning.draft;
  if (planning.stage !== "done" || sprint.planTaken || !plan) return;
  const kickoff = board.todos.length === 0;
  if (kickoff && plan.todos.length === 0) {
    planning.stage = "plan";
    planning.blocked = { cause: "empty_plan", message: `The plan is empty: ${plan.summary}` };
    return;
  }
  if (kickoff) {
    sprint.title = titleOf(plan.milestone || sprint.title);
    sprint.spec = plan.document;
  }
  if (!sprint.confirmed) return;
  const traced = traceByDefault(plan.todos, sprint);
  addTodos(board, traced.todos);
  sprint.assumed.push(...traced.assumed);
  sprint.planned = sprint.considered;
  sprint.planTaken = true;
}

function scheduleTodos(sprint: Sprint): void {
  // While the gates are red, any todo but the one that mends them would only burn its revisions.
  const red = !sprint.baseline.run?.passed && sprint.board.head.commit === sprint.target.base;
  // A checkpoint has the first worktree, so todos that are resumed meanwhile wait for it.
  if (sprint.planning.stage !== "done" && !sprint.planning.blocked) return;
  const limit = sprint.cutoff?.passed ? 0 : sprint.maxTodos;
  schedule(sprint.board, red ? { ...sprint.policy, parallel: 1 } : sprint.policy, limit);
}

/** New requirements are planned together once the board is quiet, so the planner sees the code that they will meet. */
function startCheckpoint(sprint: Sprint): void {
  const { planning, board } = sprint;
  const quiet = board.todos.every((todo) => todo.slot === undefined) && !stopsEverything(firstBlock(sprint));
  const room = board.todos.length < sprint.maxTodos && !sprint.cutoff?.passed && !sprint.halted;
  if (!sprint.planTaken || !quiet || !room || sprint.considered === sprint.requirements.length) return;
  Object.assign(sprint, { considered: sprint.requirements.length, planTaken: false });
  Object.assign(planning, { stage: "plan", advisories: 0, draft: { ...planning.draft, todos: [] } });
}

export const sprintMachine: Machine<Sprint, SprintEvent> = {
  cap: "sprint",

  apply(sprint, event) {
    if (sprint.superseded) return;
    applyEvent(sprint, event);
    takePlan(sprint);
    scheduleTodos(sprint);
    startCheckpoint(sprint);
  },

  jobs: jobsOf,

  wakeAt: ({ cutoff }) => (cutoff?.passed ? undefined : cutoff?.at),

  isWaiting: (sprint) => awaitsConfirmation(sprint) || hasBlockedRole(sprint),

  standing(sprint) {
    if (sprint.halted === "cancelled") return CANCELLED;
    if (jobsOf(sprint).length > 0) return { status: "running", reason: "" };
    if (awaitsConfirmation(sprint))
      return stoppedBy({ cause: "confirmation", message: "The plan waits for your confirmation." });
    const block = firstBlock(sprint);
    const { complete, reason } = closeoutReason(sprint);
    if (sprint.superseded && !complete)
      return {
        status: "cancelled",
        reason: `${reason}\nA later sprint has taken over. What was left is in the backlog.`,
      };
    if (!isClosed(sprint) || sprint.baseline.blocked) return block ? stoppedBy(block) : INTERRUPTED;
    if (complete) return { status: "completed", reason };
    if (sprint.stopped) return stoppedBy({ cause: "interrupted", message: `Stopped by the owner. ${reason}` });
    return stoppedBy({ cause: block?.cause ?? "gaps", message: [reason, block?.message].filter(Boolean).join("\n") });
  },
};
