import { UsageError } from "../errors.ts";
import { listWork, loadWork, requireWork } from "../store/work.ts";
import { capScopeOf, isWaiting } from "../workflow/machines.ts";
import { newRequest } from "../workflow/request.ts";
import { isFinal } from "../workflow/work.ts";
import type { CommandOf } from "./commands.ts";
import type { Handler, Team } from "./handlers.ts";
import { newId } from "./ids.ts";
import { findTarget } from "./target.ts";
import { agreeTerms } from "./terms.ts";

export const startRequest: Handler<"do"> = async ({ runtime, scheduler }, { task, cwd, options }, env) => {
  const settings = await runtime.settings(env);
  const { target, notes: where } = await findTarget(runtime.workspace, cwd, settings.env);
  const { terms, notes } = await agreeTerms({ settings, scope: "request", options });
  const id = newId(runtime.store, "r");
  scheduler.start(newRequest({ ...terms, id, task, target }), env);
  return { work: id, notes: [...where, ...notes] };
};

export const resumeWork: Handler<"resume"> = async ({ runtime, scheduler }, { id, answer, options }, env) => {
  const { store } = runtime;
  const [newest] = id === undefined ? listWork(store, { statuses: ["running", "blocked", "failed"], limit: 1 }) : [];
  const row = id === undefined ? newest : requireWork(store, id);
  if (!row) throw new UsageError("There is nothing to resume: all work here is completed or cancelled.");
  if (row.status === "completed" && answer === undefined) return { work: row.id, notes: ["It is already completed."] };
  if (isFinal(row.status)) throw new UsageError(`${row.id} is ${row.status}. Start again with: tightship do "TASK"`);
  const work = loadWork(store, row.id);
  if (answer !== undefined && !isWaiting(work)) {
    const next = scheduler.active().includes(row.id)
      ? "It is still running."
      : `Continue it with: tightship resume ${row.id}`;
    throw new UsageError(`${row.id} is not waiting for a reply. ${next}`);
  }
  const settings = await runtime.settings(env);
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const merged = { ...work.options, ...given };
  const { terms, notes } = await agreeTerms({ settings, scope: capScopeOf(work), options: merged, family: work.family });
  scheduler.apply(row.id, { type: "resume", terms, answer }, env);
  return { work: row.id, notes };
};

export async function haltWork({ runtime, scheduler }: Team, { type, id }: CommandOf<"cancel" | "interrupt">) {
  const row = requireWork(runtime.store, id);
  if (row.status === "completed" && type === "cancel") throw new UsageError(`${row.id} is already completed.`);
  if (!isFinal(row.status)) scheduler.apply(row.id, { type });
  return { work: row.id, notes: [] };
}
