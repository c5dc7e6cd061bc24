import { existsSync } from "node:fs";
import { join } from "node:path";

/** The folder of each tool's cache, within the workspace's own. The user's caches are never shown. */
const CACHES = {
  XDG_CACHE_HOME: "xdg",
  npm_config_cache: "npm",
  YARN_GLOBAL_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  DENO_DIR: "deno",
  COREPACK_HOME: "corepack",
  pnpm_config_store_dir: "pnpm",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  POETRY_CACHE_DIR: "poetry",
  CARGO_HOME: "cargo",
  GOPATH: "go",
  GOCACHE: "go-build",
  GRADLE_USER_HOME: "gradle",
  NUGET_PACKAGES: "nuget",
  CCACHE_DIR: "ccache",
};

export function cacheEnv(cacheDir: string): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cacheDir, folder)])),
    // Maven splits this variable at spaces.
    ...(/\s/.test(cacheDir) ? {} : { MAVEN_OPTS: `-Dmaven.repo.local=${join(cacheDir, "maven")}` }),
    // Hard links cannot cross from the cache's mount into the worktree's.
    UV_LINK_MODE: "copy",
  };
}

/** Without this, pnpm 10 puts its store in the worktree. npm warns of it on every run, so only pnpm projects get it. */
export function pnpmEnv(cacheDir: string, worktree: string): Record<string, string> {
  const usesPnpm = ["pnpm-lock.yaml", "pnpm-workspace.yaml"].some((name) => existsSync(join(worktree, name)));
  return usesPnpm ? { npm_config_store_dir: join(cacheDir, CACHES.pnpm_config_store_dir) } : {};
}
