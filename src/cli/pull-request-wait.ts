import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../coordinator/client.ts";
import type { WorkView } from "../ui/work-view.ts";
import type { Invocation } from "./invocation.ts";
import { lookAtWork } from "./look-at-work.ts";

/** Long enough for a short rate limit. Past this, the try is left to the outbox. */
const PATIENCE_MS = 150_000;

const isPending = ({ pull_request: pull }: WorkView) => pull !== null && !pull.url && !pull.problem;

/** The work once the first try at its pull request or its comment has ended, if it is to have one. */
export async function withPullRequest(invocation: Invocation, client: Client, work: WorkView): Promise<WorkView> {
  if (!isPending(work)) return work;
  const tried = new Promise<void>((resolve) =>
    client.subscribe((update) => {
      if (update.type === "published" && update.work === work.id) resolve();
    }),
  );
  if (isPending(await lookAtWork(invocation, work.id)))
    await Promise.race([tried, client.closed, sleep(PATIENCE_MS, undefined, { ref: false })]);
  return lookAtWork(invocation, work.id);
}
