import type { Invocation } from "./invocation.ts";

/** The task as typed or, if it names a GitHub issue, made from that issue. */
export async function taskOrIssue({ workspace, cwd, env }: Invocation, task: string) {
  if (!/^\s*(#\d|<?https?:)/.test(task)) return { task };
  const [{ issueTask }, { loadSettings }] = await Promise.all([
    import("../channels/github/issue-task.ts"),
    import("../coordinator/settings.ts"),
  ]);
  return (await issueTask(task, { folder: cwd, env: (await loadSettings(workspace, env)).env })) ?? { task };
}
