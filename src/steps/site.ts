import { type Clone, openClone } from "../repo/clone.ts";
import { detectCommands } from "../repo/detect.ts";
import { cloneDir } from "../repo/objects.ts";
import { openWorktree, type Worktree } from "../repo/worktree.ts";
import { openShell, type Shell } from "../sandbox/shell.ts";
import type { Gate } from "../workflow/evidence.ts";
import type { Place } from "../workflow/job.ts";
import type { JobHost, JobOrder } from "./order.ts";

/** What every job has, even one that is in no repository. */
export interface Desk {
  order: JobOrder;
  host: JobHost;
  shell: Shell;
}

/** One job's way to the repository and to commands. */
export interface Site extends Desk {
  clone: Clone;
}

export function openDesk(order: JobOrder, host: JobHost): Desk {
  const { workspace, env, config } = host;
  const { repository } = order.work.target;
  const readable = [cloneDir(workspace.stateDir)];
  return { order, host, shell: openShell({ settings: config.sandbox, env, workspace, repository, readable }) };
}

export async function openSite(desk: Desk): Promise<Site> {
  const { workspace, env } = desk.host;
  const { repository } = desk.order.work.target;
  return { ...desk, clone: await openClone({ repository, stateDir: workspace.stateDir, env }) };
}

export function worktreeAt(
  { order, host, clone }: Site,
  { slot, base, tree }: Place,
  planned: readonly string[] = [],
): Promise<Worktree> {
  const { id, byProducts } = order.work;
  return openWorktree({
    clone,
    name: `${id}-${slot}`,
    base,
    tree,
    byProducts,
    planned,
    copy: host.config.sandbox.copy,
  });
}

/** The owner's commands, or else the detected ones. A change can add a gate, but never take one away. */
export async function commandsFor(
  { order, host, clone }: Site,
  tree: string,
): Promise<{ setup: string[]; gates: Gate[] }> {
  const { setup, gates } = host.config;
  if (setup && gates) return { setup, gates };
  const { detected, target } = order.work;
  const found = await detectCommands({ clone, tree, subfolder: target.subfolder });
  const added = found.gates.filter((gate) => !detected.some((known) => known.command === gate.command));
  return { setup: setup ?? found.setup, gates: gates ?? [...detected, ...added] };
}

/** What set-up and gates both run with. */
export function commandOptions({ host, shell }: Site, worktree: Worktree) {
  return {
    worktree,
    shell,
    timeoutMs: host.config.limits.gate_seconds * 1000,
    signal: host.signal,
    onCommand: (command: string) => host.report({ type: "command", command }),
  };
}
