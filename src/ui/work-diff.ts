import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { openClone } from "../repo/clone.ts";
import type { Work } from "../workflow/machines.ts";

/** What has landed, then what each unfinished todo has so far. */
export async function diffOfWork(work: Work, { workspace, env }: { workspace: Workspace; env: Env }): Promise<string> {
  if (!("board" in work)) return "";
  const { target, board } = work;
  const ranges = [
    { base: target.base, tree: board.head.commit },
    ...board.todos.filter((todo) => todo.stage !== "done"),
  ].filter(({ base, tree }) => base !== tree);
  if (ranges.length === 0) return "";
  const clone = await openClone({ repository: target.repository, stateDir: workspace.stateDir, env });
  return (await Promise.all(ranges.map(({ base, tree }) => clone.diff(base, tree)))).join("");
}
