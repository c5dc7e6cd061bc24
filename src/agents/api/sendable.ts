import { realpathSync } from "node:fs";

/** Takes out the worktree's path, which would break the cache, and halves of characters, which providers refuse. */
export function sendableFrom(worktreeDir: string | undefined): (text: string) => string {
  const paths = worktreeDir ? [realpathSync(worktreeDir), worktreeDir] : [];
  return (text) => paths.reduce((rest, path) => rest.replaceAll(path, "."), text).toWellFormed();
}
