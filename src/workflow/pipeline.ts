import { afterBoardJob, type Board, boardJob, gateAgain, unblockTodo } from "./board.ts";
import type { GateRun } from "./evidence.ts";
import { type Brief, expectResult, type Job, type JobResult, type JobSpec } from "./job.ts";
import { type Block, type Lane, newLane, stopsEverything, unblock } from "./lane.ts";
import {
  afterPlanningJob,
  newPlanning,
  type Planning,
  planningJob,
  skipResearch,
  unblockPlanning,
} from "./planning.ts";
import { afterPanelStage, isPanelJob, withPanelJobs } from "./review-stage.ts";
import type { Todo } from "./todo.ts";
import { afterReview } from "./todo-pipeline.ts";
import type { JobEvent, Located, Target, WorkBase, WorkEvent } from "./work.ts";

/** baseline -> planning -> board -> delivery: the part that requests and sprints have in common. */
export interface Pipeline extends Located {
  baseline: Lane & { run?: GateRun };
  planning: Planning;
  board: Board;
  delivery: Lane & Omit<Extract<JobResult, { type: "deliver" }>, "type"> & { commit?: string };
}

/** What reports need of any work that delivers commits. */
export interface Delivering {
  board: Pick<Board, "todos">;
  delivery: Omit<Pipeline["delivery"], keyof Lane>;
}

export function newPipeline(start: WorkBase & { target: Target; branch: string; research: boolean }): Pipeline {
  const { branch, research, ...base } = start;
  return {
    ...base,
    baseline: newLane(),
    detected: [],
    byProducts: [],
    planning: newPlanning(research),
    board: { todos: [], head: { commit: base.target.base, tree: "" } },
    delivery: { ...newLane(), branch },
  };
}

export function pipelineJobs(work: Pipeline, facts: (todo?: Todo) => Omit<Brief, "history">): Job[] {
  const { baseline, planning, board, delivery } = work;
  const job = (name: string, lane: Lane, spec: JobSpec | undefined): Job[] =>
    spec && !lane.blocked ? [{ id: `${work.id}/${name}/${lane.turn}`, lane: name, spec }] : [];
  const landed = board.head.commit !== (delivery.commit ?? work.target.base);
  const commit = board.head.commit;
  // A commit that has passed everything is delivered even after a halt, so that the record and the branch agree.
  const deliver = landed
    ? job(`deliver-${commit.slice(0, 8)}`, delivery, { type: "deliver", commit, branch: delivery.branch })
    : [];
  if (work.halted) return deliver;
  if (!baseline.run)
    return job("base", baseline, { type: "baseline", slot: 1, base: work.target.base, earlier: work.target.earlier });

  const red = baseline.run.passed || commit !== work.target.base ? undefined : baseline.run;
  const shared = (todo?: Todo) => ({ ...facts(todo), baseline: red });
  // Plans are made only while no todo runs, in the worktree that then goes to the first todo.
  const place = { slot: 1, base: commit, tree: board.head.tree };
  return [
    ...job("plan", planning, planningJob(planning, place, shared())),
    ...board.todos.flatMap((todo) =>
      job(
        String(todo.number),
        todo,
        boardJob(board, todo, { ...shared(todo), history: planning.history }, work.policy),
      ).flatMap((asked) => withPanelJobs(todo, asked)),
    ),
    ...deliver,
  ];
}

export function applyToPipeline(work: Pipeline, event: WorkEvent, jobs: readonly Job[]): void {
  switch (event.type) {
    case "job_done":
    case "job_failed": {
      const job = jobs.find(({ id }) => id === event.job);
      if (job) afterJob(work, job, event);
      return;
    }
    case "resume":
      if (work.halted !== "cancelled") resume(work, event);
      return;
    case "wake":
      return;
    case "interrupt":
      work.halted ??= "interrupted";
      return;
    case "cancel":
      work.halted = "cancelled";
      return;
  }
}

function resume(work: Pipeline, event: Extract<WorkEvent, { type: "resume" }>): void {
  const { answer, automatic, target } = event;
  const { baseline, planning, board, delivery } = work;
  if (event.terms.policy.checks !== work.policy.checks) for (const todo of board.todos) gateAgain(todo);
  if (target && startsAfresh(work)) {
    Object.assign(baseline, { run: undefined, turn: baseline.turn + 1 });
    Object.assign(work, { target, board: { ...board, head: { commit: target.base, tree: "" } } });
  }
  // An answer goes to one role alone: "yes" to one question must never pass for "yes" to another.
  const addressed = answer === undefined ? undefined : (board.todos[(event.todo ?? 0) - 1] ?? blockedRoles(work)[0]);
  const lifts = (lane: Lane) =>
    lane === addressed || stopsEverything(lane.blocked) || (!automatic && answer === undefined);
  const answerFor = (lane: Lane) => (lane === addressed ? answer : undefined);
  delete work.halted;
  Object.assign(work, event.terms);
  if (!automatic) for (const lane of [baseline, delivery]) unblock(lane, undefined);
  if (lifts(planning)) unblockPlanning(planning, answerFor(planning));
  for (const todo of board.todos.filter(lifts)) unblockTodo(todo, answerFor(todo));
}

/** Work that stopped on a base that was not green, and has built nothing, should see what the owner has done about that. */
export function startsAfresh({ baseline, planning, board }: Pipeline): boolean {
  const stuck = baseline.blocked ?? (stopsEverything(planning.blocked) ? undefined : planning.blocked);
  return stuck !== undefined && !baseline.run?.passed && board.todos.length === 0;
}

function afterJob(work: Pipeline, job: Job, event: JobEvent): void {
  const { lane: name, spec } = job;
  const todo = work.board.todos[Number(name) - 1];
  if (todo && isPanelJob(job)) {
    const verdict = afterPanelStage(todo, job, event);
    if (verdict) afterReview(todo, verdict, work.policy);
    return;
  }
  const lane = todo ?? (name === "base" ? work.baseline : name === "plan" ? work.planning : work.delivery);
  if (event.type === "job_failed") {
    const researching = spec.type === "step" && spec.step === "research_initial";
    if (researching && !stopsEverything(event.failure)) skipResearch(work.planning, event.failure.message);
    else lane.blocked = event.failure;
    if (todo?.stage === "build" && event.tree) todo.tree = event.tree;
    return;
  }
  const { result } = event;
  lane.turn++;
  if ("byProducts" in result) work.byProducts = [...new Set([...work.byProducts, ...result.byProducts])];
  if (todo) afterBoardJob(work.board, todo, result, work.policy);
  else if (spec.type === "baseline") {
    const { base, run, detected } = expectResult(result, "baseline");
    work.baseline.run = run;
    work.detected = detected;
    work.target.base = base;
    work.board.head = { commit: base, tree: run.tree };
  } else if (spec.type === "deliver") {
    const { branch, merge } = expectResult(result, "deliver");
    Object.assign(work.delivery, { branch, merge, commit: spec.commit });
    for (const landed of work.board.todos) landed.delivered = landed.stage === "done";
  } else afterPlanningJob(work.planning, result, work.policy);
}

/** In the order in which replies reach them: questions first. */
function blockedRoles({ planning, board }: Pipeline): (Lane & { number?: number })[] {
  const blocked = [planning, ...board.todos].filter((lane) => lane.blocked);
  return blocked.sort((a, b) => Number(b.blocked?.cause === "question") - Number(a.blocked?.cause === "question"));
}

export function hasBlockedRole(work: Pipeline): boolean {
  return blockedRoles(work).length > 0;
}

/** The block that the owner should hear of first: one that stops everything, else the one that a reply would reach. */
export function firstBlock(work: Pipeline): Block | undefined {
  const several = work.board.todos.length > 1;
  const blocks = [
    ...[work.baseline, work.delivery].flatMap((lane) => lane.blocked ?? []),
    ...blockedRoles(work).flatMap(({ blocked, number }) =>
      blocked
        ? { ...blocked, message: several && number ? `Todo ${number}: ${blocked.message}` : blocked.message }
        : [],
    ),
  ];
  const first = blocks.find(stopsEverything) ?? blocks[0];
  const more = blocks.filter((block) => block !== first && !stopsEverything(block)).length;
  return first && more > 0
    ? {
        ...first,
        message: `${first.message}\n${more} more ${more === 1 ? "is" : "are"} blocked: tightship show ${work.id}`,
      }
    : first;
}

/** What the owner must know of delivered work before trusting it. */
export function caveats(work: Delivering): string[] {
  const done = work.board.todos.filter((todo) => todo.commit !== undefined);
  const { merge } = work.delivery;
  const notes = done.flatMap((todo) => [
    ...(todo.gates?.results.length === 0 ? ["No tests ran: the repository has no gate. Name one with --gate."] : []),
    ...(todo.gates?.results ?? [])
      .filter((result) => result.status !== "passed")
      .map((result) => `The advisory gate \`${result.command}\` did not pass.`),
    ...todo.flakes.map((command) => `\`${command}\` is flaky: it failed, then passed on the same tree.`),
    ...todo.guarded.map((change) => `${change.path}: ${change.reason}, which the plan allows.`),
  ]);
  return [...new Set(notes), ...(merge && !merge.merged ? [`Not merged into your branch: ${merge.reason}`] : [])];
}
