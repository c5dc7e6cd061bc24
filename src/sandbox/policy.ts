import { mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Env } from "../config/env.ts";
import type { Config } from "../config/schema.ts";
import type { Workspace } from "../config/workspace.ts";
import { cacheEnv } from "./caches.ts";
import { allowedEnv, pick, REGISTRY_VARIABLES } from "./environment.ts";
import { type FileView, fileView, type Rule, rules } from "./file-view.ts";
import { expandHome, homeOf, isWithin, realPath } from "./paths.ts";
import { secretPaths } from "./secrets.ts";
import { copyToolSettings } from "./tool-settings.ts";
import { toolchainPaths } from "./toolchains.ts";

/** The top-level folders of Linux and macOS that hold the system. All others hold somebody's data, and are hidden. */
const SYSTEM_FOLDER =
  /^(usr|s?bin|lib\w*|etc|opt|var|nix|gnu|snap|sys|proc|dev|System|Library|Applications|private|\..*)$/;

export interface ShellOptions {
  settings: Config["sandbox"];
  env: Env;
  workspace: Workspace;
  /** The user's checkout. */
  repository: string;
  /** The runtime's clone. */
  readable: readonly string[];
}

/** What all of a shell's confined programs have in common. */
export interface Policy {
  env: Env;
  cacheDir: string;
  /** What commands read in the state directory: the clone, and the copies of the user's package settings. */
  stateShown: string[];
  /** The user's settings that name package registries. */
  registryText: string;
  view(grant: {
    cwd: string;
    programs: readonly string[];
    readable: readonly string[];
    writable: readonly string[];
  }): FileView;
}

/** Paths as the config has them, made absolute. */
export function ownersPaths(paths: readonly string[], from: Pick<ShellOptions, "repository" | "env">): string[] {
  return paths.map((path) => resolve(from.repository, expandHome(path, from.env)));
}

export function createPolicy({ settings, env, workspace, repository, readable }: ShellOptions): Policy {
  const { stateDir } = workspace;
  const cacheDir = join(stateDir, "cache");
  mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
  const shared = ownersPaths(settings.read, { repository, env });
  const tools = copyToolSettings({ env, stateDir, shared });

  const home = homeOf(env);
  const temporary = ["/tmp", "/var/tmp", tmpdir(), env.TMPDIR];
  const topLevel = readdirSync("/").flatMap((name) => (SYSTEM_FOLDER.test(name) ? [] : `/${name}`));
  // The state directory's parent holds the state of the user's other workspaces.
  const owned = [repository, workspace.root, dirname(stateDir), stateDir];
  const closed = [...owned, home, ...temporary].flatMap((path) => (path && realPath(path)) || []);
  // PATH may name anything, such as the checkout or the home folder itself.
  const opensNothing = (path: string) => {
    const real = realPath(path);
    return real !== undefined && !closed.some((folder) => isWithin(folder, real));
  };
  const certificates = Array.from(tools.text.matchAll(/[=:]\s*"?(\/[^/"\n][^"\n]*)/g), ([, path = ""]) => path.trim());
  const toolchains = [...new Set([...toolchainPaths(env), ...certificates])].filter(opensNothing);
  const common: Rule[] = [
    ...rules("sealed", [...topLevel, "/var/home", "/var/root", "/var/run", env.XDG_RUNTIME_DIR, ...owned]),
    ...rules("scratch", [...temporary, home]),
    ...rules("read", toolchains),
  ];
  const stateShown = [...tools.copies, ...readable];

  return {
    env: { ...allowedEnv(env, true), ...cacheEnv(cacheDir), ...tools.env, ...pick(env, settings.env) },
    cacheDir,
    stateShown,
    registryText: [tools.text, ...Object.values(pick(env, REGISTRY_VARIABLES))].join("\n"),
    view: (grant) =>
      fileView([
        ...common,
        ...rules("read", grant.programs.filter(opensNothing)),
        ...rules("secret", [...secretPaths(env, [repository, workspace.root]), ...tools.withSecrets]),
        ...rules("read", [...shared, ...stateShown, grant.cwd, ...grant.readable]),
        ...rules("write", [cacheDir, ...grant.writable]),
        // The runtime's own git follows this file, outside the sandbox.
        ...rules("read", [gitFile(grant.cwd)]),
        ...rules("secret", [workspace.machineDir, ...ownersPaths(settings.hide ?? [], { repository, env })]),
      ]),
  };
}

/** Nothing if it is a symlink, since an agent could have made that, and so would choose what is shown. */
function gitFile(worktree: string): string | undefined {
  const file = join(realPath(worktree) ?? worktree, ".git");
  return realPath(file) === file ? file : undefined;
}
