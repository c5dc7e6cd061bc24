import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../config/env.ts";
import { namesIn, remove } from "./disk.ts";
import { git } from "./git.ts";
import { cloneDir, inStore } from "./objects.ts";
import { pruneSpares } from "./spares.ts";

/**
 * Unpins the trees of the work that `isExpired` names, and frees what nothing else holds. Snapshots in a journal are
 * not pinned, so objects younger than `keepDays`, which is also a journal's life, always stay.
 */
export async function pruneClone(options: {
  stateDir: string;
  env: Env;
  keepDays: number;
  isExpired(work: string): boolean;
}): Promise<void> {
  const { stateDir, env, keepDays } = options;
  await pruneSpares(stateDir, Date.now() - keepDays * 86_400_000);
  const dir = cloneDir(stateDir);
  if (!existsSync(dir)) return;
  const pins = join(dir, "refs", "work");
  const expired = (await namesIn(pins)).filter(options.isExpired);
  if (expired.length === 0) return;
  await Promise.all(expired.map((work) => remove(join(pins, work))));
  // Pins are written and removed as plain files, so they must stay unpacked.
  const config = { "gc.packRefs": "false", "gc.writeCommitGraph": "false", "repack.writeBitmaps": "false" };
  await git(["gc", "--quiet", `--prune=${keepDays}.days.ago`], inStore({ stateDir, env, dir }, { config }));
}
