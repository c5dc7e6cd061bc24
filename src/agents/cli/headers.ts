import type { AgentTask } from "../agent.ts";

export function ourHeaders({ step, work }: AgentTask<unknown>): Record<string, string> {
  return { "x-tightship-step": step, "x-tightship-work": work };
}

/** The user's own headers and then ours, for a CLI that takes them as `name: value` in a variable. */
export function headerLines(task: AgentTask<unknown>, usersOwn: string | undefined): string[] {
  return [usersOwn ?? [], Object.entries(ourHeaders(task)).map((header) => header.join(": "))].flat();
}
