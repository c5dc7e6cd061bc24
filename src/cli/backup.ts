import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { COMMIT_POLICY_FILE } from "../config/role-notes.ts";
import {
  CONFIG_FILE,
  DISCORD_CONFIG_FILE,
  ensureWorkspace,
  IGNORE_ALL,
  LOCAL_CONFIG_FILE,
  realFolder,
  type Workspace,
} from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { agentGitRoot } from "../repo/agent-git.ts";
import { cloneDir } from "../repo/objects.ts";
import { tryLock } from "../store/lock.ts";
import { copyDatabase } from "../store/snapshot.ts";
import { INTERNAL_ROLES, ROLES } from "../workflow/vocabulary.ts";

const DATABASE = "tightship.db";
const OWN_FILES = [CONFIG_FILE, LOCAL_CONFIG_FILE, DISCORD_CONFIG_FILE, COMMIT_POLICY_FILE, ".env"];
const OWN_FOLDERS = [...ROLES, ...INTERNAL_ROLES, "lenses", "shared_workspace"];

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
  const folder = realFolder(resolve(destination));
  if (!existsSync(databaseFile)) throw new UsageError(`${root} has no work to back up yet.`);
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new UsageError(`${folder} is not empty. Name a new folder.`);
  if (`${folder}/`.startsWith(`${root}/`))
    throw new UsageError(`${folder} is inside the workspace. Name a folder outside it.`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // It holds keys, and may be inside a repository.
  writeFileSync(join(folder, ".gitignore"), IGNORE_ALL);
  const draft = join(folder, `${DATABASE}.partial`);
  copyDatabase(databaseFile, draft);
  for (const name of ["workspace", "clone.git"]) mkdirSync(join(folder, name), { mode: 0o700 });
  if (existsSync(cloneDir(stateDir))) {
    // Pins before objects, so that a commit made meanwhile leaves no pin without its object.
    copy(join(cloneDir(stateDir), "refs"), join(folder, "clone.git", "refs"), []);
    copy(cloneDir(stateDir), join(folder, "clone.git"), [agentGitRoot(stateDir), join(cloneDir(stateDir), "refs")]);
  }
  copy(root, join(folder, "workspace"), [machineDir, ...projectFiles(root)]);
  renameSync(draft, join(folder, DATABASE));
  return folder;
}

/** A workspace at a repository's root shares it with the project, whose deleted files a restore must not bring back. */
function projectFiles(root: string): string[] {
  const names = existsSync(join(root, ".git")) ? readdirSync(root) : [];
  return names.filter((name) => ![...OWN_FILES, ...OWN_FOLDERS].includes(name)).map((name) => join(root, name));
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
