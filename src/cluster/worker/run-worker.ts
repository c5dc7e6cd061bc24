import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UsageError } from "../../errors.ts";
import { sweepPacks } from "../../repo/cluster-packs.ts";
import { reapLeftovers } from "../../sandbox/reap.ts";
import { tryLock } from "../../store/lock.ts";
import { CHECK_IN_MS, clusterToken, Refusal } from "../protocol.ts";
import { poll } from "../temporal/poll.ts";
import { activitySdk } from "../temporal/sdk.ts";
import { temporalServer } from "../temporal/server.ts";
import { createJobs, type Jobs } from "./jobs.ts";
import { openLeftovers } from "./leftovers.ts";
import { openLink } from "./link.ts";
import type { Machine } from "./machine.ts";

const HEARTBEAT_MS = 500;
const ANSWER_MS = 5_000;

interface WorkerOptions {
  machine: Machine;
  url: URL;
  slots: number;
  /** Once it fires, no job is taken, and those that are running have `drainMs` to end. */
  drain: AbortSignal;
  drainMs: number;
  say(line: string): void;
}

/** Runs jobs until it has drained. Throws if the coordinator turns it away, and waits out any outage. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { workspace, name } = options.machine;
  const lock = tryLock({ ...workspace, machineDir: workspace.stateDir });
  if (!lock) throw new UsageError(`A worker named ${name} is already running here. Give this one another --name.`);
  try {
    await Promise.all([reapLeftovers(workspace), sweepPacks(workspace.stateDir)]);
    await serve(options);
  } finally {
    lock.release();
  }
}

async function serve({ machine, url, slots, drain, drainMs, say }: WorkerOptions): Promise<void> {
  const { name, backends, env } = machine;
  const instance = randomUUID();
  const server = temporalServer(env);
  const closing = new AbortController();
  const link = openLink({ url, token: clusterToken(env), closed: closing.signal });
  const leftovers = await openLeftovers(machine);
  const jobs = createJobs({ machine, link, leftovers, say });
  const [sayOfCoordinator, sayOfTemporal] = [sayChanges(say), sayChanges(say)];

  let polling: { queue: string; stop: AbortController; done: Promise<void> } | undefined;
  function pollOn(queue: string) {
    const stop = new AbortController();
    const options = {
      taskQueue: queue,
      identity: name,
      activities: { runJob: activityFor(jobs) },
      maxConcurrentActivityTaskExecutions: slots,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
      shutdownGraceTime: drainMs,
    };
    const onProblem = (problem: string | null) => sayOfTemporal(problem ?? `Ready for ${slots} at once.`);
    const done = poll(server, options, { signal: stop.signal, onProblem }).finally(() => {
      polling = undefined;
    });
    return { queue, stop, done };
  }

  let deadline = Number.POSITIVE_INFINITY;
  drain.addEventListener("abort", () => {
    deadline = performance.now() + drainMs;
    polling?.stop.abort();
    say(`Draining: ${jobs.leases().length} running. A second signal stops at once.`);
  });

  let misses = 0;
  try {
    while (!drain.aborted || (polling && performance.now() < deadline)) {
      try {
        const state = drain.aborted ? "draining" : "online";
        const member = { name, instance, backends, slots, sandbox: machine.sandbox.enabled };
        const mine = { leases: jobs.leases(), works: leftovers.works() };
        const { queue, stale, atRest } = await link.call(
          "checkIn",
          { ...member, ...mine, state },
          { onceMs: ANSWER_MS },
        );
        misses = 0;
        sayOfCoordinator(`Connected to ${url.origin}.`);
        void jobs.drop(stale);
        // What a failed clean-up leaves is tried again at the next check-in.
        for (const rest of atRest) leftovers.clear(rest, () => jobs.has(rest.work)).catch(() => {});
        // A coordinator with a new database has new queues.
        if (polling && polling.queue !== queue) polling.stop.abort();
        if (!drain.aborted) polling ??= pollOn(queue);
      } catch (error) {
        if (error instanceof Refusal) throw new UsageError(error.message, { cause: error });
        if (++misses > 1) jobs.stopUnreserved();
        sayOfCoordinator(`${messageOf(error)} Waiting.`);
      }
      await Promise.race([
        sleep(misses > 0 ? CHECK_IN_MS / 4 : CHECK_IN_MS),
        ...(drain.aborted && polling ? [polling.done] : []),
      ]);
    }
  } finally {
    closing.abort();
    polling?.stop.abort();
    jobs.stopAll();
    await jobs.idle();
    await polling?.done;
    await link.call("leave", { name, instance }, { onceMs: ANSWER_MS }).catch(() => {});
  }
}

function activityFor(jobs: Jobs) {
  return async (dispatch: string): Promise<void> => {
    const { heartbeat, cancellationSignal } = activitySdk();
    const beating = setInterval(() => heartbeat(), HEARTBEAT_MS);
    await jobs.run(dispatch, cancellationSignal());
    clearInterval(beating);
  };
}

function sayChanges(say: (line: string) => void): (line: string) => void {
  let last = "";
  return (line) => {
    if (line !== last) say(line);
    last = line;
  };
}
