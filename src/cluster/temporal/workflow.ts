import { proxyActivities } from "@temporalio/workflow";
import type { Ticket } from "./ticket.ts";

/**
 * Lasts as long as one worker holds one job. The result goes straight to the coordinator, which also decides whether
 * to try again, so the end of this workflow says only that the worker has let go.
 */
export async function tightshipJob({ dispatch, queue, leaseMs }: Ticket): Promise<void> {
  const { runJob } = proxyActivities<{ runJob(dispatch: string): Promise<void> }>({
    taskQueue: queue,
    scheduleToStartTimeout: leaseMs,
    heartbeatTimeout: leaseMs,
    // The coordinator keeps the job's time.
    startToCloseTimeout: "30 days",
    retry: { maximumAttempts: 1 },
  });
  await runJob(dispatch);
}
