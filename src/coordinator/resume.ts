import { saveAttachments } from "../config/attachments.ts";
import type { Env } from "../config/env.ts";
import { noteAnswer } from "../config/role-journal.ts";
import { UsageError } from "../errors.ts";
import { inspectCheckout } from "../repo/checkout.ts";
import { findItem } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import { listWork, loadWork, requireWork, type WorkRow } from "../store/work.ts";
import { openSprintOf } from "../workflow/goal.ts";
import type { Lane } from "../workflow/lane.ts";
import { capScopeOf, type Event, isWaiting, type Work } from "../workflow/machines.ts";
import { startsAfresh } from "../workflow/pipeline.ts";
import { mergeOptions, type RunOptions } from "../workflow/run-options.ts";
import { STEP_ROLES, type StepName } from "../workflow/vocabulary.ts";
import { isFinal, type Target } from "../workflow/work.ts";
import { answerItem } from "./backlog-commands.ts";
import type { CommandOf, Receipt } from "./commands.ts";
import { leftOfGoal } from "./goal-commands.ts";
import type { Handler, Team } from "./handlers.ts";
import { settingsFor } from "./settings.ts";
import { cutoffFor, withEarlierSprints } from "./sprint-start.ts";
import { retune } from "./squad-commands.ts";
import { agreeTerms, termsWithoutModels } from "./terms.ts";

/** The work that a command names, or else the newest unfinished work of that kind. */
function chooseWork(store: Store, { id, kind }: { id?: string; kind?: Work["kind"] }, verb: string): WorkRow {
  if (id !== undefined) return requireWork(store, id);
  // An action may not be safe to repeat, and the team's own errands are not what the owner means.
  const newest = listWork(store, { kind, statuses: ["running", "blocked", "failed"], limit: 100 }).find(
    (row) => row.kind !== "action" && row.kind !== "discovery",
  );
  if (!newest) throw new UsageError(`There is no unfinished ${kind ?? "work"} to ${verb}.`);
  return newest;
}

export const resumeWork: Handler<"resume"> = async (
  team,
  { answer, todo, options, attachments, rounds, ...which },
  env,
) => {
  const { runtime, scheduler } = team;
  const item = which.id === undefined ? undefined : findItem(runtime.store, which.id);
  if (item) return answerItem(team, item, answer);
  const row = chooseWork(runtime.store, which, "resume");
  const work = loadWork(runtime.store, row.id);
  if (row.status !== "cancelled") for (const listener of runtime.onResume) listener(work, env);
  if (row.status === "completed" && answer === undefined) return { work: row.id, notes: ["It is already completed."] };
  if (isFinal(row.status))
    throw new UsageError(
      `${row.id} is ${row.status}, so it cannot go on. ${row.kind === "sprint" ? "What it left is in: tightship backlog list" : "Start it anew."}`,
    );
  if (answer !== undefined && !isWaiting(work)) {
    const next = scheduler.active().includes(row.id)
      ? "It is still running."
      : `Continue it with: tightship resume ${row.id}`;
    throw new UsageError(`${row.id} is not waiting for a reply. ${next}`);
  }
  if (todo !== undefined && !("board" in work && work.board.todos[todo - 1]?.blocked)) {
    throw new UsageError(`${row.id} has no blocked todo ${todo}. See its todos with: tightship show ${row.id}`);
  }
  const tuned = await retune(work, { rounds, options }, await runtime.settings(env));
  saveAttachments(runtime.workspace, row.id, attachments);
  const receipt = await continueWork(team, tuned.work, { options, answer, todo, after: tuned.after }, env);
  if (answer !== undefined) {
    const after = lanesOf(loadWork(runtime.store, row.id));
    for (const [index, { history }] of lanesOf(work).entries()) {
      const asked = history.at(-1);
      if (asked?.outcome === "block" && after[index]?.history[history.length]?.from === "owner")
        noteAnswer(runtime.workspace, STEP_ROLES[asked.from as StepName], asked.summary, answer);
    }
  }
  return { ...receipt, notes: [...receipt.notes, ...tuned.notes] };
};

function lanesOf(work: Work): Lane[] {
  if (work.kind === "review") return [];
  return "board" in work ? [work.planning, ...work.board.todos] : [work.lane];
}

/** Agrees the terms again, under the options that the work had and any new ones, and lets it go on. */
export async function continueWork(
  team: Team,
  work: Work,
  how: { options: RunOptions; answer?: string; todo?: number; automatic?: boolean; after?: Event },
  env?: Env,
): Promise<Receipt> {
  const { runtime, scheduler } = team;
  const { answer, todo, automatic } = how;
  const settings = await settingsFor(runtime, work, env);
  const options = mergeOptions(work.options, how.options);
  const agree = work.kind === "action" ? termsWithoutModels : agreeTerms;
  const { terms, notes } = await agree({ settings, scope: capScopeOf(work), options, family: work.family });

  const sprint = work.kind === "goal" ? openSprintOf(work) : undefined;
  if (work.kind === "goal" && sprint) {
    const cap = how.options.cap === undefined ? undefined : leftOfGoal(runtime.store, work, how.options.cap);
    const own = loadWork(runtime.store, sprint.id);
    await continueWork(team, own, { automatic, answer, todo, options: { ...how.options, cap } }, env);
  }
  const target = automatic ? undefined : await newTargetOf(team, work, settings.env);
  const cutoff = work.kind === "sprint" && !automatic ? cutoffFor(settings.config, runtime.clock.now()) : undefined;
  const events: Event[] = [
    ...(cutoff === undefined ? [] : [{ type: "set_cutoff", at: cutoff } as const]),
    ...(isCutOff(team, work.id) ? [{ type: "interrupt" } as const] : []),
    { type: "resume", terms, answer: sprint ? undefined : answer, todo, automatic, target },
    ...(how.after ? [how.after] : []),
  ];
  scheduler.apply(work.id, events, env);
  return { work: work.id, notes };
}

/** Work that is stored as running, and that nothing runs, was left so by a crash or a stopped daemon. */
export function isCutOff({ runtime, scheduler }: Team, id: string): boolean {
  return requireWork(runtime.store, id).status === "running" && !scheduler.active().includes(id);
}

/** The owner's newest commit, for work that has built nothing on the old one, unless they have gone to another branch. */
async function newTargetOf({ runtime }: Team, work: Work, env: Env): Promise<Target | undefined> {
  if (!hasBuiltNothing(work)) return undefined;
  const { head, branch } = await inspectCheckout(work.target.repository, env);
  if (branch !== work.target.baseBranch) return work.target;
  const target = { ...work.target, base: head };
  return work.kind === "goal" || work.kind === "sprint" ? withEarlierSprints(runtime.store, target) : target;
}

function hasBuiltNothing(work: Work): boolean {
  if (work.kind === "goal") return work.lane.blocked !== undefined && !openSprintOf(work);
  if (work.kind === "squad") return work.lane.blocked !== undefined && !work.baseline;
  return "board" in work && startsAfresh(work);
}

export async function haltWork({ runtime, scheduler }: Team, { type, ...which }: CommandOf<"cancel" | "interrupt">) {
  const row = chooseWork(runtime.store, which, type === "cancel" ? type : "stop");
  if (row.status === "completed" && type === "cancel") throw new UsageError(`${row.id} is already completed.`);
  if (!isFinal(row.status)) {
    const work = loadWork(runtime.store, row.id);
    const sprint = work.kind === "goal" ? openSprintOf(work) : undefined;
    runtime.store.transaction(() => {
      scheduler.apply(row.id, { type });
      if (sprint) scheduler.apply(sprint.id, { type });
    });
  }
  return { work: row.id, notes: [] };
}
