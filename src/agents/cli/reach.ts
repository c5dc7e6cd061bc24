import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Cli } from "../../cost/model.ts";
import { words } from "../../sandbox/environment.ts";
import { findProgram, homeOf, isWithin, realPath } from "../../sandbox/paths.ts";
import { ownersPaths } from "../../sandbox/policy.ts";
import { programPaths, toolchainPaths } from "../../sandbox/toolchains.ts";
import type { Run } from "./adapter.ts";

const SYSTEM = words("/usr /etc /opt /nix /gnu /snap /sys /Applications /Library");

/** What a CLI's own sandbox should give to commands, as near to our own sandbox as it can. All are real paths. */
export interface Reach {
  /** The home folder, the checkout and the credentials. Only `readable` and `writable` open parts of them. */
  hidden: string[];
  readable: string[];
  writable: string[];
}

export function reachOf(cli: Cli, { task, host, cwd, temp }: Run): Reach {
  const { env, shell, config } = host;
  const clone = host.worktree?.clone;
  const home = real([homeOf(env)]).filter((path) => path !== "/");
  const state = clone ? readdirSync(clone.stateDir).map((name) => join(clone.stateDir, name)) : [];
  // Other sessions' folders are beside this one's, and gemini's may hold a token.
  const secret = real([...shell.hidden, ...state.filter((path) => isWithin(host.scratch, path))]);
  const holdsHome = (path: string) => home.some(inside([path]));

  // By their top folders, since claude tells the model every path.
  const stateShown = state.filter((path) => shell.stateShown.some(inside([path])));
  const tools = real([...SYSTEM, ...toolchainPaths(env), ...stateShown]);
  const shared = ownersPaths(config.sandbox.read, { repository: clone?.repository ?? cwd, env });
  const writable = real([temp, ...shell.caches, ...(task.access === "write" ? [cwd] : [])]);
  const readable = real([
    ...tools.filter((path) => !inside(secret)(path) && !holdsHome(path)),
    ...real(programPaths(findProgram(cli, env) ?? cli, env)).filter((path) => !holdsHome(path)),
    ...[...shared, cwd],
  ]).filter((path) => !writable.includes(path));
  return { hidden: [...home, ...secret].filter((path) => !readable.includes(path)), readable, writable };
}

export function inside(folders: readonly string[]): (path: string) => boolean {
  return (path) => folders.some((folder) => isWithin(path, folder));
}

/** The paths that lie in none of the others. */
export function outermost(paths: readonly string[]): string[] {
  return paths.filter((path) => !inside(paths.filter((other) => other !== path))(path));
}

function real(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPath(path) ?? []))];
}
