import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { openClone } from "../repo/clone.ts";
import type { Work } from "../workflow/machines.ts";
import { asTodo } from "../workflow/squad/machine.ts";

/** What has landed, then what each unfinished todo has so far. */
export async function diffOfWork(work: Work, { workspace, env }: { workspace: Workspace; env: Env }): Promise<string> {
  const { target } = work;
  const ranges = rangesOf(work).filter(({ base, tree }) => base !== tree && tree !== "");
  if (ranges.length === 0) return "";
  const clone = await openClone({ repository: target.repository, stateDir: workspace.stateDir, env });
  return (await Promise.all(ranges.map(({ base, tree }) => clone.diff(base, tree)))).join("");
}

function rangesOf(work: Work): { base: string; tree: string }[] {
  if (work.kind === "squad") return [asTodo(work)];
  if (!("board" in work)) return [];
  const { head, todos } = work.board;
  return [{ base: work.target.base, tree: head.commit }, ...todos.filter((todo) => todo.stage !== "done")];
}
