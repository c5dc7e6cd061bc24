import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Cli } from "../../cost/model.ts";
import { expandHome, findProgram, homeOf, isWithin, realPath } from "../../sandbox/paths.ts";
import { programPaths, toolchainPaths } from "../../sandbox/toolchains.ts";
import type { Run } from "./adapter.ts";

/** The files that a CLI's own sandbox gives to commands. The rule nearest to a path decides; the rest is read-only. */
export interface Reach {
  hidden: string[];
  readable: string[];
  writable: string[];
}

/** As in our own sandbox, the home folder is hidden but for the toolchains in it. */
export function reachOf(cli: Cli, { task, host, cwd, temp }: Run): Reach {
  const { env, shell, config } = host;
  const clone = host.worktree?.clone;
  const real = (paths: readonly string[]) => [...new Set(paths.flatMap((path) => realPath(path) ?? []))];
  const within = (folders: string[]) => (path: string) => folders.some((folder) => isWithin(path, folder));
  const outermost = (paths: string[]) => paths.filter((path) => !within(paths.filter((other) => other !== path))(path));

  const secret = real([...shell.hidden, ...(clone ? [join(clone.stateDir, "scratch")] : [])]);
  const hidden = outermost(real([homeOf(env), ...secret]).filter((path) => path !== "/"));
  const writable = real([temp, ...shell.caches, ...(task.access === "write" ? [cwd] : [])]);
  const opensNothing = (path: string) => ![...hidden, ...secret].some((folder) => isWithin(folder, path));
  const state = clone ? readdirSync(clone.stateDir).map((name) => join(clone.stateDir, name)) : [];
  const shared = config.sandbox.read.map((path) => resolve(clone?.repository ?? cwd, expandHome(path, env)));
  const readable = [
    ...real([...toolchainPaths(env), ...state.filter((path) => !isWithin(cwd, path))]).filter(
      (path) => opensNothing(path) && !within(secret)(path),
    ),
    ...real(programPaths(findProgram(cli, env) ?? cli, env)).filter(opensNothing),
    ...real([...shared, cwd]),
  ];
  return {
    hidden: hidden.filter((path) => !readable.includes(path)),
    readable: outermost([...new Set(readable)].filter((path) => within(hidden)(path) && !within(writable)(path))),
    writable,
  };
}
