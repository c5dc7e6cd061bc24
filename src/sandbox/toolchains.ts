import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Env } from "../config/env.ts";
import { pick, TOOLCHAIN_VARIABLES, words } from "./environment.ts";
import { homeOf, lineage, pathFolders, realPath } from "./paths.ts";
import { envFiles } from "./secrets.ts";

const IN_HOME = words(`
  .asdf .bun/bin .bun/install/global .cargo/bin .deno/bin .dotnet .fnm .ghcup .goenv .jenv .nodenv .nvm .opam .pyenv
  .rbenv .rustup .rvm .sdkman .volta .gem/ruby .nix-profile go/bin sdk .tool-versions .python-version
  .local/bin .local/lib .local/pipx .local/share/fnm .local/share/gem/ruby .local/share/mise .local/share/pipx
  .local/share/pnpm .local/share/pypoetry .local/share/uv/python .local/share/uv/tools Library/Python Library/pnpm`);

/** Links into folders that are otherwise hidden. */
const SYSTEM = ["/etc/resolv.conf", "/run/current-system"];

/** The files and folders that programs on PATH need, wherever they are installed. */
export function toolchainPaths(env: Env): string[] {
  const folders = pathFolders(env);
  return [
    ...SYSTEM,
    ...IN_HOME.map((name) => join(homeOf(env), name)),
    ...Object.values(pick(env, TOOLCHAIN_VARIABLES)).filter((value) => value.startsWith("/")),
    ...folders.flatMap((folder) => [folder, ...installation(realPath(folder) ?? folder, env)]),
    ...folders.flatMap(links).flatMap((link) => programPaths(link, env)),
    ...programPaths(process.execPath, env),
  ];
}

/** What a program needs to be able to run: itself, and the installation that it belongs to. */
export function programPaths(program: string, env: Env): string[] {
  const real = realPath(program);
  return real === undefined ? [] : [program, ...installation(dirname(real), env)];
}

/** The installation around a folder of programs, unless that looks like a project or a folder of the user's data. */
function installation(folder: string, env: Env): string[] {
  const modules = lineage(folder).findLast((path) => basename(path) === "node_modules");
  if (modules !== undefined) return [modules];
  const prefix = dirname(folder);
  if (!/^(s?bin|shims)$/.test(basename(folder)) || prefix === realPath(join(homeOf(env), ".local"))) return [];
  const hasLibraries = ["lib", "libexec", "installs"].some((name) => existsSync(join(prefix, name)));
  return hasLibraries && envFiles(prefix).length === 0 ? [prefix] : [];
}

function links(folder: string): string[] {
  // The system's own folders are large, and link only within the system.
  if (/^(\/usr)?\/s?bin$/.test(folder)) return [];
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isSymbolicLink()).map((entry) => join(folder, entry.name));
  } catch {
    return [];
  }
}
