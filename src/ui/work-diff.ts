import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { type Clone, openClone } from "../repo/clone.ts";
import type { Work } from "../workflow/machines.ts";
import { asTodo } from "../workflow/squad/machine.ts";

interface Site {
  workspace: Workspace;
  env: Env;
}

export async function diffOfWork(work: Work, site: Site): Promise<string> {
  return (await eachRange(work, site, (clone) => clone.diff)).join("");
}

/** The same changes, for `git apply`. */
export async function patchOfWork(work: Work, site: Site): Promise<Buffer> {
  return Buffer.concat(await eachRange(work, site, (clone) => clone.patch));
}

/** What has landed, then what each unfinished todo has so far. */
async function eachRange<T>(
  work: Work,
  { workspace, env }: Site,
  reader: (clone: Clone) => (from: string, to: string) => Promise<T>,
): Promise<T[]> {
  const { target } = work;
  const ranges = rangesOf(work).filter(({ base, tree }) => base !== tree && tree !== "");
  if (ranges.length === 0) return [];
  const clone = await openClone({ repository: target.repository, stateDir: workspace.stateDir, env });
  return Promise.all(ranges.map(({ base, tree }) => reader(clone)(base, tree)));
}

function rangesOf(work: Work): { base: string; tree: string }[] {
  if (work.kind === "squad") return [asTodo(work)];
  if (!("board" in work)) return [];
  const { head, todos } = work.board;
  return [{ base: work.target.base, tree: head.commit }, ...todos.filter((todo) => todo.stage !== "done")];
}
