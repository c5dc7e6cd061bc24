import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { AgentHost, AgentTask } from "../agents/agent.ts";
import { loadAgent } from "../agents/backends.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Worktree } from "../repo/worktree.ts";
import { jobName } from "../workflow/job.ts";
import type { Desk } from "./site.ts";

export function scratchOf(workspace: Workspace, work: string): string {
  return join(workspace.stateDir, "scratch", work);
}

/** Runs the job's model on a task, through whichever backend serves that model. */
export async function runAgent<Result>(
  { order, host, shell }: Desk,
  worktree: Worktree | undefined,
  task: Omit<AgentTask<Result>, "job" | "step" | "work" | "model" | "summarizer">,
  sparse?: AgentHost["sparse"],
): Promise<Result> {
  if (!order.agent) throw new Error(`${order.job.id} was given no model`);
  const { model, summarizer, session, attribution } = order.agent;
  const scratch = join(scratchOf(host.workspace, order.work.id), session.replaceAll("/", "-"));
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  const agent = host.agentFor?.(model) ?? (await loadAgent(model.backend));
  const identity = { job: order.job.id, step: jobName(order.job.spec), work: attribution };
  return agent({ ...task, ...identity, model, summarizer }, { ...host, worktree, sparse, shell, scratch });
}
