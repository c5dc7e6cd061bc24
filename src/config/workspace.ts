import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { hasCode, messageOf, UsageError } from "../errors.ts";
import type { Env } from "./env.ts";

// `status` must start fast, so this file imports neither zod nor yaml.

export interface Workspace {
  root: string;
  configFile: string;
  /** The database, logs and other state that only the owner may read. */
  machineDir: string;
  databaseFile: string;
  /** The clone, worktrees, scratch folders, caches and process records, outside the project's tree. */
  stateDir: string;
  exists: boolean;
}

export const CONFIG_FILE = "team_runtime.yaml";
export const LOCAL_CONFIG_FILE = "team_runtime.local.yaml";
export const DISCORD_CONFIG_FILE = "discord_agents_config.yaml";
export const MACHINE_DIR = ".teams_runtime";
export const IGNORE_ALL = "# Written by Tightship: git ignores this folder.\n*\n";

export const DEFAULT_FOLDER = "teams_generated";

/** Where in a folder a workspace is looked for. */
export const WORKSPACE_PLACES = ["", DEFAULT_FOLDER, `workspace/${DEFAULT_FOLDER}`];

/** Finds the workspace, or says where a new one would go. Creates nothing. */
export function resolveWorkspace(options: { cwd: string; root?: string; env: Env }): Workspace {
  const { cwd, env } = options;
  if (options.root?.trim() === "") {
    throw new UsageError("--workspace-root is empty. Give it a folder, or leave it out.");
  }
  const home = env.HOME || homedir();
  // A shell leaves the tilde of `--workspace-root=~/team` alone.
  const given = options.root?.replace(/^~(?=\/|$)/, () => home);
  const root = realFolder(given === undefined ? findRoot(realFolder(cwd)) : resolve(cwd, given), "--workspace-root");
  const stateHome = env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME) ? env.XDG_STATE_HOME : undefined;
  const hash = createHash("sha256").update(root).digest("hex").slice(0, 12);
  return {
    root,
    configFile: join(root, CONFIG_FILE),
    machineDir: join(root, MACHINE_DIR),
    databaseFile: join(root, MACHINE_DIR, "tightship.db"),
    stateDir: join(stateHome ?? join(home, ".local", "state"), "tightship", hash),
    exists: isWorkspace(root),
  };
}

/** Creates the least that work needs, in a way that adds nothing to `git status`. */
export function ensureWorkspace(workspace: Workspace): void {
  const { root, machineDir, stateDir } = workspace;
  try {
    const created = mkdirSync(root, { recursive: true }) !== undefined;
    // Any other folder is the user's, even an empty one: their project may be about to appear in it.
    if (created || (basename(root) === DEFAULT_FOLDER && readdirSync(root).length === 0)) ignoreAll(root);
    mkdirSync(machineDir, { recursive: true, mode: 0o700 });
    chmodSync(machineDir, 0o700);
    ignoreAll(machineDir);
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new UsageError(
      `Cannot create the workspace: ${messageOf(cause)}. ` +
        "Choose folders that you can write with --workspace-root and XDG_STATE_HOME.",
      { cause },
    );
  }
}

function ignoreAll(folder: string): void {
  try {
    writeFileSync(join(folder, ".gitignore"), IGNORE_ALL, { flag: "wx" });
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
}

function isWorkspace(folder: string): boolean {
  return [CONFIG_FILE, LOCAL_CONFIG_FILE, MACHINE_DIR].some((name) => existsSync(join(folder, name)));
}

function findRoot(cwd: string): string {
  const folders = foldersUpToRepository(cwd) ?? [cwd];
  const places = folders.flatMap((folder) => WORKSPACE_PLACES.map((place) => join(folder, place)));
  const found = places.find((place) => existsSync(join(place, CONFIG_FILE))) ?? places.find(isWorkspace);
  if (found === undefined) return join(folders.at(-1) ?? cwd, DEFAULT_FOLDER);
  // Taking the file for a new workspace would hide the work so far, and start the day's cap afresh.
  const used = join(found, DEFAULT_FOLDER);
  if (!existsSync(join(found, MACHINE_DIR)) && existsSync(join(used, MACHINE_DIR))) {
    throw new UsageError(
      `The workspace is ${used}, but its settings are in ${found}. Move them into it, or choose one with --workspace-root.`,
    );
  }
  return found;
}

/** Whether there is neither a workspace nor a repository to make one in, as when a command is given in the wrong folder. */
export function isAstray({ root }: Workspace): boolean {
  return !isWorkspace(root) && foldersUpToRepository(root) === undefined;
}

function foldersUpToRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? undefined : foldersUpToRepository(dirname(folder));
  return above && [folder, ...above];
}

/** Resolves symlinks as far as the path exists, so that every spelling of a workspace has the same state. */
export function realFolder(path: string, flag = ""): string {
  if (!existsSync(path)) return join(realFolder(dirname(path), flag), basename(path));
  if (!statSync(path).isDirectory()) {
    throw new UsageError(`${path} is a file. Name a folder${flag && ` with ${flag}`}.`);
  }
  return realpathSync.native(path);
}
