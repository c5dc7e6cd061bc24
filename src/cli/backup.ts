import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { ensureWorkspace, type Workspace } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { agentGitRoot } from "../repo/agent-git.ts";
import { cloneDir } from "../repo/objects.ts";
import { tryLock } from "../store/lock.ts";
import { copyDatabase } from "../store/snapshot.ts";

const DATABASE = "tightship.db";

const copy = (from: string, to: string, skipped: readonly string[]) =>
  cpSync(from, to, {
    recursive: true,
    force: false,
    verbatimSymlinks: true,
    filter: (path) => !skipped.includes(path),
  });

/** The database is copied first and named last: the clone then holds every tree that it names, and half a backup is none. */
export function backUp(workspace: Workspace, destination: string): string {
  const { root, machineDir, databaseFile, stateDir } = workspace;
  const folder = resolve(destination);
  if (!existsSync(databaseFile)) throw new UsageError(`${root} has no work to back up yet.`);
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new UsageError(`${folder} is not empty. Name a new folder.`);
  if (!relative(root, folder).startsWith(".."))
    throw new UsageError(`${folder} is inside the workspace. Name a folder outside it.`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, `${DATABASE}.partial`);
  copyDatabase(databaseFile, draft);
  for (const name of ["workspace", "clone.git"]) mkdirSync(join(folder, name), { mode: 0o700 });
  if (existsSync(cloneDir(stateDir))) {
    // Pins before objects, so that a commit made meanwhile leaves no pin without its object.
    copy(join(cloneDir(stateDir), "refs"), join(folder, "clone.git", "refs"), []);
    copy(cloneDir(stateDir), join(folder, "clone.git"), [agentGitRoot(stateDir), join(cloneDir(stateDir), "refs")]);
  }
  copy(root, join(folder, "workspace"), [machineDir, join(root, ".git")]);
  renameSync(draft, join(folder, DATABASE));
  return folder;
}

/** Never replaces a file: the workspace must have no database, and its other files stay as they are. */
export function restore(workspace: Workspace, source: string): void {
  const folder = resolve(source);
  if (!existsSync(join(folder, DATABASE)))
    throw new UsageError(`${folder} is not a whole backup: it has no ${DATABASE}.`);
  if (existsSync(workspace.databaseFile)) {
    throw new UsageError(
      `${workspace.root} has a database already. To replace it, stop the daemon and move ${workspace.machineDir} aside.`,
    );
  }
  copy(join(folder, "workspace"), workspace.root, []);
  ensureWorkspace(workspace);
  const lock = tryLock(workspace);
  if (!lock) throw new UsageError(`Another Tightship process holds ${workspace.root}. Stop it first.`);
  try {
    if (readdirSync(join(folder, "clone.git")).length > 0)
      copy(join(folder, "clone.git"), cloneDir(workspace.stateDir), []);
    const draft = `${workspace.databaseFile}.partial`;
    // A log that a lost database left behind would be replayed into this one.
    for (const stale of [draft, `${workspace.databaseFile}-wal`, `${workspace.databaseFile}-shm`])
      rmSync(stale, { force: true });
    copyDatabase(join(folder, DATABASE), draft);
    renameSync(draft, workspace.databaseFile);
  } finally {
    lock.release();
  }
}
