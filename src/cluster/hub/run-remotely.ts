import { createHash, randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { JobHost, JobOrder } from "../../steps/order.ts";
import { failureOf } from "../../steps/run-job.ts";
import { JobError } from "../../workflow/failure.ts";
import { objectIdsIn } from "../object-ids.ts";
import type { Dispatcher } from "../temporal/dispatcher.ts";
import { packParcel, sharedConfig } from "./parcel.ts";
import type { Outcome, Posting, Postings } from "./postings.ts";

/** How long a worker that was told to stop has to hand in its files and settle its call. */
const WIND_DOWN_MS = 5_000;

interface Remote {
  postings: Postings;
  dispatcher(): Promise<Dispatcher>;
  leaseMs: number;
  /** Whether the coordinator is stopping, in which case its workers go on for the next. */
  stopping(): boolean;
  /** Has queues assigned, after the present turn of the event loop. */
  onChange(): void;
}

/** One attempt at one job, on a worker. Losing the worker is an outage, which the coordinator retries like any other. */
export async function runRemotely(
  remote: Remote,
  { order, host, needs }: { order: JobOrder; host: JobHost; needs: string | null },
): Promise<Outcome> {
  let outcome: Outcome | undefined;
  try {
    const [parcel, dispatcher] = await Promise.all([packParcel(order, host), remote.dispatcher()]);
    const facts = [needs, order.agent, objectIdsIn(order.job.spec), sharedConfig(host.config)];
    const terms = createHash("sha256").update(JSON.stringify(facts)).digest("hex");
    host.signal.throwIfAborted();
    outcome = await see(remote, dispatcher, { ...parcel, host, needs, terms, events: new EventEmitter() });
    if (outcome?.type === "job_done") return outcome;
    host.signal.throwIfAborted();
    return outcome as Outcome;
  } catch (error) {
    return failureOf(error, {
      job: order.job.id,
      signal: host.signal,
      tree: outcome?.type === "job_failed" ? outcome.tree : undefined,
    });
  }
}

/** Sees a posting through. Resolves to nothing only if the job was stopped. */
async function see(remote: Remote, dispatcher: Dispatcher, posting: Posting): Promise<Outcome | undefined> {
  const { host, events } = posting;
  const job = posting.order.job.id;
  const over = new AbortController();
  const { signal } = over;
  let outcome: Outcome | undefined;
  const finished = once(events, "finished", { signal }).then(([given]) => {
    outcome = given;
  });
  const stopped = once(host.signal, "abort", { signal });
  const taken = once(events, "taken", { signal });
  const released = keepDispatched(remote, dispatcher, posting, signal);
  const settled = Promise.allSettled([finished, stopped, taken, released]);
  try {
    if (!posting.holder) await host.queued(Promise.race([taken, stopped, released]));
    await Promise.race([finished, stopped, released]);
    if (outcome) return outcome;
    if (!host.signal.aborted)
      throw new JobError("outage", `The worker ${posting.holder?.worker} was lost.`, { retryAfterMs: 0 });
    if (remote.stopping() || (posting.dispatch === undefined && !posting.holder)) return undefined;
    await dispatcher.cancel(job);
    if (posting.holder) await Promise.race([finished, sleep(WIND_DOWN_MS, undefined, { signal })]);
    return outcome;
  } finally {
    over.abort();
    const finished = outcome !== undefined;
    remote.postings.withdraw(posting, { finished, bequeath: !finished && remote.stopping() });
    await settled;
  }
}

/** Offers the job until a worker takes it, and resolves when that worker has let go of it. */
async function keepDispatched(remote: Remote, dispatcher: Dispatcher, posting: Posting, signal: AbortSignal) {
  const job = posting.order.job.id;
  remote.postings.post(posting);
  // The last coordinator's worker still has it.
  if (posting.holder) return dispatcher.ended(job, signal);
  while (!posting.holder) {
    Object.assign(posting, { queue: undefined, dispatch: undefined });
    remote.onChange();
    const [queue] = await once(posting.events, "queued", { signal });
    posting.dispatch = randomUUID();
    await dispatcher.start(job, { dispatch: posting.dispatch, queue, leaseMs: remote.leaseMs }, signal);
    await dispatcher.ended(job, signal);
  }
}
