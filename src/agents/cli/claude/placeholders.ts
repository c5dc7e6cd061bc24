import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Worktree } from "../../../repo/worktree.ts";
import { words } from "../../../sandbox/environment.ts";

const PROTECTED = words(`
  .bash_profile .bashrc .claude .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc`);

/** While a command runs, claude's sandbox keeps an empty file at each name that it protects. A kill leaves them. */
export async function removePlaceholders({ dir, clone, base }: Worktree): Promise<void> {
  const statOf = (path: string) => lstat(join(dir, path)).catch(() => undefined);
  const settings = (await statOf(".claude"))?.isDirectory() ? await readdir(join(dir, ".claude")) : [];
  for (const path of [...PROTECTED, ...settings.map((name) => `.claude/${name}`)]) {
    const stats = await statOf(path);
    if (stats?.isFile() && stats.size === 0 && (await clone.readFile(base, path)) === undefined) {
      await rm(join(dir, path));
    }
  }
}
