import { messageOf } from "../../errors.ts";
import type { JobOrder } from "../../steps/order.ts";
import { JobError } from "../../workflow/failure.ts";
import { jobName } from "../../workflow/job.ts";
import { execute } from "./execute.ts";
import type { Leftovers } from "./leftovers.ts";
import type { Link } from "./link.ts";
import type { Machine } from "./machine.ts";

interface Running {
  order: JobOrder;
  stop: AbortController;
  done: Promise<unknown>;
}

export type Jobs = ReturnType<typeof createJobs>;

/** The jobs that this worker is running, by lease. */
export function createJobs(options: { machine: Machine; link: Link; leftovers: Leftovers; say(line: string): void }) {
  const { machine, link, leftovers, say } = options;
  const running = new Map<string, Running>();
  const leases = () => [...running.keys()];
  const because = (why: string) => new JobError("outage", `The worker ${machine.name} ${why}.`, { retryAfterMs: 0 });

  async function drop(stale: readonly string[]): Promise<void> {
    const jobs = stale.flatMap((lease) => running.get(lease) ?? []);
    for (const { stop } of jobs) stop.abort(because("lost its lease"));
    await Promise.allSettled(jobs.map(({ done }) => done));
  }

  return {
    leases,
    drop,
    has: (work: string) => running.values().some(({ order }) => order.work.id === work),
    idle: () => Promise.allSettled(running.values().map(({ done }) => done)),
    stopAll() {
      for (const { stop } of running.values()) stop.abort(because("was stopped"));
    },
    /** The API loop waits for its next reservation by itself. A CLI would go on spending with nobody counting. */
    stopUnreserved() {
      for (const { order, stop } of running.values())
        if (order.agent && order.agent.model.backend !== "api") stop.abort(because("could not reach the coordinator"));
    },

    /** Never rejects, since Temporal would keep the error's text. */
    async run(dispatch: string, cancelled: AbortSignal): Promise<void> {
      let label = "A job";
      try {
        const claim = await link.call(
          "claim",
          { dispatch, worker: machine.name, leases: leases() },
          { signal: cancelled },
        );
        const { lease, order, stale } = claim;
        label = `${order.job.id} ${jobName(order.job.spec)}`;
        say(`${label}: started`);
        const stop = new AbortController();
        const onCancel = () => stop.abort(because("was told to stop"));
        if (cancelled.aborted) onCancel();
        cancelled.addEventListener("abort", onCancel);
        // A job that has been taken from this worker may still be in the worktree that this one needs.
        const done = Promise.all([drop(stale), leftovers.use(order.work.id)]).then(() =>
          execute(machine, link, claim, stop.signal),
        );
        running.set(lease, { order, stop, done });
        const outcome = await done.finally(() => running.delete(lease));
        say(`${label}: ${outcome.type === "job_done" ? "done" : outcome.failure.message}`);
      } catch (error) {
        say(`${label}: dropped. ${messageOf(error)}`);
      }
    },
  };
}
