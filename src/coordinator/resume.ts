import { saveAttachments } from "../config/attachments.ts";
import type { Env } from "../config/env.ts";
import { noteAnswer } from "../config/role-journal.ts";
import { UsageError } from "../errors.ts";
import type { Store } from "../store/database.ts";
import { listWork, loadWork, requireWork, type WorkRow } from "../store/work.ts";
import { openSprintOf } from "../workflow/goal.ts";
import type { Lane } from "../workflow/lane.ts";
import { capScopeOf, type Event, isWaiting, type Work } from "../workflow/machines.ts";
import { mergeOptions, type RunOptions } from "../workflow/run-options.ts";
import { STEP_ROLES, type StepName } from "../workflow/vocabulary.ts";
import { isFinal } from "../workflow/work.ts";
import type { CommandOf, Receipt } from "./commands.ts";
import type { Handler, Team } from "./handlers.ts";
import { cutoffFor } from "./sprint-start.ts";
import { retune } from "./squad-commands.ts";
import { agreeTerms, termsWithoutModels } from "./terms.ts";

/** The work that a command names, or else the newest unfinished work of that kind. */
export function chooseWork(store: Store, { id, kind }: { id?: string; kind?: Work["kind"] }, verb: string): WorkRow {
  if (id !== undefined) return requireWork(store, id);
  const [newest] = listWork(store, { kind, statuses: ["running", "blocked", "failed"], limit: 1 });
  if (!newest) throw new UsageError(`There is no unfinished ${kind ?? "work"} to ${verb}.`);
  return newest;
}

export const resumeWork: Handler<"resume"> = async (team, { answer, options, attachments, rounds, ...which }, env) => {
  const { runtime, scheduler } = team;
  const row = chooseWork(runtime.store, which, "resume");
  if (row.status === "completed" && answer === undefined) return { work: row.id, notes: ["It is already completed."] };
  if (isFinal(row.status)) throw new UsageError(`${row.id} is ${row.status}, so it cannot go on. Start it anew.`);
  const work = loadWork(runtime.store, row.id);
  if (answer !== undefined && !isWaiting(work)) {
    const next = scheduler.active().includes(row.id)
      ? "It is still running."
      : `Continue it with: tightship resume ${row.id}`;
    throw new UsageError(`${row.id} is not waiting for a reply. ${next}`);
  }
  const tuned = await retune(work, { rounds, options }, await runtime.settings(env));
  saveAttachments(runtime.workspace, row.id, attachments);
  const receipt = await continueWork(team, tuned.work, { options, answer, after: tuned.after }, env);
  if (answer !== undefined) {
    for (const lane of lanesOf(work)) {
      const asked = lane.history.at(-1);
      if (asked?.outcome === "block" && lane.blocked)
        noteAnswer(runtime.workspace, STEP_ROLES[asked.from as StepName], asked.summary, answer);
    }
  }
  return { ...receipt, notes: [...receipt.notes, ...tuned.notes] };
};

function lanesOf(work: Work): Lane[] {
  return "board" in work ? [work.planning, ...work.board.todos] : [work.lane];
}

/** Agrees the terms again, under the options that the work had and any new ones, and lets it go on. */
export async function continueWork(
  team: Team,
  work: Work,
  how: { options: RunOptions; answer?: string; automatic?: boolean; after?: Event },
  env?: Env,
): Promise<Receipt> {
  const { runtime, scheduler } = team;
  const { answer, automatic } = how;
  const settings = await runtime.settings(env);
  const options = mergeOptions(work.options, how.options);
  const agree = work.kind === "action" ? termsWithoutModels : agreeTerms;
  const { terms, notes } = await agree({ settings, scope: capScopeOf(work), options, family: work.family });

  const sprint = work.kind === "goal" ? openSprintOf(work) : undefined;
  if (work.kind === "goal" && sprint) {
    const spent = work.sprints.reduce((usd, other) => usd + other.usd, 0);
    const cap = how.options.cap === undefined ? undefined : Math.max(how.options.cap - spent, 0);
    await continueWork(team, loadWork(runtime.store, sprint.id), { automatic, options: { ...how.options, cap } }, env);
  }
  const cutoff = work.kind === "sprint" && !automatic ? cutoffFor(settings.config, runtime.clock.now()) : undefined;
  const events: Event[] = [
    ...(cutoff === undefined ? [] : [{ type: "set_cutoff", at: cutoff } as const]),
    { type: "resume", terms, answer, automatic },
    ...(how.after ? [how.after] : []),
  ];
  scheduler.apply(work.id, events, env);
  return { work: work.id, notes };
}

export async function haltWork({ runtime, scheduler }: Team, { type, ...which }: CommandOf<"cancel" | "interrupt">) {
  const row = chooseWork(runtime.store, which, type === "cancel" ? type : "stop");
  if (row.status === "completed" && type === "cancel") throw new UsageError(`${row.id} is already completed.`);
  if (!isFinal(row.status)) {
    const work = loadWork(runtime.store, row.id);
    const sprint = work.kind === "goal" ? openSprintOf(work) : undefined;
    scheduler.apply(row.id, { type });
    if (sprint) scheduler.apply(sprint.id, { type });
  }
  return { work: row.id, notes: [] };
}
