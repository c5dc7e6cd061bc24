import { readdir } from "node:fs/promises";
import { dirname } from "node:path";
import { pruneClone } from "../repo/prune.ts";
import { workWithWorktrees } from "../repo/worktree-folders.ts";
import { cleanUp } from "../steps/clean-up.ts";
import { scratchOf } from "../steps/run-agent.ts";
import { pruneJournals, workWithJournals } from "../store/journal.ts";
import { readMemo, writeMemo } from "../store/memos.ts";
import { pruneOutbox } from "../store/outbox.ts";
import { findWork } from "../store/work.ts";
import { isFinal } from "../workflow/work.ts";
import type { Team } from "./handlers.ts";

export const DAY_MS = 86_400_000;

/**
 * Removes what a crash left of ended work, and what has outlived `retention_days`. States, the audit trail and the
 * ledger stay for good, and so do the trees of work that can still be resumed.
 */
export async function sweep({ runtime, scheduler }: Team): Promise<void> {
  const { store, workspace, clock } = runtime;
  const { stateDir } = workspace;
  const { config, env } = await runtime.settings();
  const oldest = clock.now() - config.retention_days * DAY_MS;
  const standing = (id: string) => {
    const row = scheduler.active().includes(id) ? undefined : findWork(store, id);
    return { ended: row !== undefined && isFinal(row.status), old: row !== undefined && row.updated_at < oldest };
  };

  const scratch = await readdir(dirname(scratchOf(workspace, "any"))).catch(() => []);
  for (const work of new Set([...workWithJournals(store), ...scratch, ...(await workWithWorktrees(stateDir))])) {
    const { ended, old } = standing(work);
    if (!ended && !old) continue;
    pruneJournals(store, work);
    await cleanUp({ workspace, env, work, final: true });
  }

  if (clock.now() - (readMemo<number>(store, "pruned-at") ?? 0) < DAY_MS) return;
  writeMemo(store, "pruned-at", clock.now());
  pruneOutbox(store, oldest);
  const isExpired = (work: string) => Object.values(standing(work)).every(Boolean);
  await pruneClone({ stateDir, env, keepDays: config.retention_days, isExpired });
}
