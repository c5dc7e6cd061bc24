import { rm } from "node:fs/promises";
import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { removeWorktrees } from "../repo/worktree-folders.ts";
import { scratchOf } from "./run-agent.ts";

/** Every tree that matters is pinned in the clone, so stopped work needs no worktree, and ended work no sessions. */
export async function cleanUp(options: {
  workspace: Workspace;
  env: Env;
  work: string;
  final: boolean;
}): Promise<void> {
  const { workspace, env, work, final } = options;
  await removeWorktrees({ stateDir: workspace.stateDir, work, env });
  if (final) await rm(scratchOf(workspace, work), { recursive: true, force: true });
}
