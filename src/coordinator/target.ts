import { existsSync, realpathSync } from "node:fs";
import { relative } from "node:path";
import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { findRepository, inspectCheckout } from "../repo/checkout.ts";
import type { Target } from "../workflow/work.ts";

/** The repository that holds the workspace, or else the one that the command was given in. */
export async function findTarget(
  workspace: Workspace,
  cwd: string | undefined,
  env: Env,
): Promise<{ target: Target; notes: string[] }> {
  const held = existsSync(workspace.root) ? await findRepository(workspace.root, env) : undefined;
  const repository = held ?? (cwd ? await findRepository(cwd, env) : undefined);
  if (!repository) {
    throw new UsageError(
      `${cwd ?? workspace.root} is not in a git repository. Run this in one, or make one with \`git init\` and a first commit.`,
    );
  }
  const inside = cwd ? relative(repository, realpathSync(cwd)) : "";
  const ours =
    cwd !== undefined && workspace.root !== repository && !relative(workspace.root, realpathSync(cwd)).startsWith("..");
  return targetIn(repository, ours && !inside.startsWith("..") ? "" : inside, env);
}

/** `inside` is the folder that the work is about, relative to the repository. */
export async function targetIn(
  repository: string,
  inside: string,
  env: Env,
): Promise<{ target: Target; notes: string[] }> {
  const { head, branch, dirty } = await inspectCheckout(repository, env);
  const subfolder = inside.startsWith("..") ? "" : inside;
  const start = `Work starts from HEAD${inside.startsWith("..") ? ` of ${repository}` : ""} (${branch ?? "detached"}, ${head.slice(0, 7)})`;
  return {
    target: { repository, subfolder, base: head, baseBranch: branch, earlier: [] },
    notes: [dirty ? `${start}. Your uncommitted changes are left alone, and are no part of it.` : `${start}.`],
  };
}
