import { randomUUID } from "node:crypto";
import type { EventEmitter } from "node:events";
import type { Budget, Reservation } from "../../agents/agent.ts";
import type { JobHost, RunJob } from "../../steps/order.ts";
import type { Store } from "../../store/database.ts";
import { deleteMemo, listMemos, writeMemo } from "../../store/memos.ts";
import { Refusal, STATUS } from "../protocol.ts";
import type { Parcel } from "./parcel.ts";

const FOLDER = "cluster/leases";
/** How many ended leases may still report what they spent. */
const REMEMBERED_LEASES = 200;

export type Outcome = Awaited<ReturnType<RunJob>>;

/** One worker's right to one attempt at one job. It is stored, so that it outlasts the coordinator that gave it. */
interface Holder {
  job: string;
  lease: string;
  worker: string;
  queue: string | undefined;
  /** A digest of what must stay the same for the next coordinator to let the worker go on. */
  terms: string;
}

/** An attempt that waits for a worker, or that one is running. */
export interface Posting extends Parcel {
  host: JobHost;
  needs: string | null;
  terms: string;
  queue?: string;
  /** Names its newest workflow. A worker that comes with an older one's is turned away. */
  dispatch?: string;
  holder?: Holder;
  /** The newest request for money, so that one which is sent again reserves nothing more. */
  reserving?: { key: string; answer: Promise<Reservation> };
  events: EventEmitter<{ queued: [queue: string]; taken: []; finished: [Outcome] }>;
}

export type Postings = ReturnType<typeof createPostings>;

/** Who holds which job. Every request about a job is checked here first. */
export function createPostings(store: Store, onChange: () => void) {
  const open = new Set<Posting>();
  const held = new Map<string, Posting>();
  const inherited = new Map(listMemos<Holder>(store, FOLDER).map((holder) => [holder.job, holder]));
  const ended = new Map<string, Budget>();

  const isInherited = (lease: string) => inherited.values().some((holder) => holder.lease === lease);
  const fenced = () => new Refusal(STATUS.fenced, "The job has ended, or has gone to another worker.");

  function hold(posting: Posting, holder: Holder): void {
    Object.assign(posting, { holder, queue: holder.queue });
    held.set(holder.lease, posting);
  }

  function disown(job: string): void {
    inherited.delete(job);
    deleteMemo(store, `${FOLDER}/${job}`);
  }

  function heldBy(lease: string): Posting {
    const posting = held.get(lease);
    if (posting) return posting;
    throw isInherited(lease) ? new Refusal(STATUS.notYet, "The coordinator is starting.") : fenced();
  }

  return {
    all: () => [...open],
    heldBy,
    isHeld: (lease: string) => held.has(lease) || isInherited(lease),
    /** Money that a worker spent before it lost its job is still spent. */
    endedBudget: (lease: string) => ended.get(lease),

    /** If a worker was running this job on the same terms for the last coordinator, it goes on holding it. */
    post(posting: Posting): void {
      const { id } = posting.order.job;
      const holder = inherited.get(id);
      if (holder?.terms === posting.terms) hold(posting, holder);
      else if (holder) disown(id);
      inherited.delete(id);
      open.add(posting);
      onChange();
    },

    /** The same claim may be made again, if its answer was lost. */
    claim(dispatch: string, worker: string): Posting & { holder: Holder } {
      const posting = [...open].find((other) => other.dispatch === dispatch);
      if (!posting || (posting.holder && posting.holder.worker !== worker)) throw fenced();
      const { order, queue, terms } = posting;
      const holder = posting.holder ?? { job: order.job.id, lease: randomUUID(), worker, queue, terms };
      writeMemo(store, `${FOLDER}/${holder.job}`, holder);
      hold(posting, holder);
      posting.events.emit("taken");
      onChange();
      return { ...posting, holder };
    },

    /** With `bequeath`, the lease stays stored for the next coordinator. */
    withdraw(posting: Posting, { bequeath, finished }: { bequeath: boolean; finished: boolean }): void {
      const { holder } = posting;
      open.delete(posting);
      if (holder) {
        held.delete(holder.lease);
        if (bequeath) inherited.set(holder.job, holder);
        else disown(holder.job);
        if (!bequeath && !finished) ended.set(holder.lease, posting.host.budget);
        for (const lease of [...ended.keys()].slice(0, -REMEMBERED_LEASES)) ended.delete(lease);
      }
      onChange();
    },

    /** Ends the leases of the last coordinator whose jobs this one has not taken up. */
    disownInherited(): void {
      for (const job of [...inherited.keys()]) disown(job);
    },
  };
}
