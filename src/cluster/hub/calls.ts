import { lstatSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Commander } from "../../coordinator/coordinator.ts";
import { CLIS } from "../../cost/model.ts";
import { journalLength } from "../../store/journal.ts";
import { findWork } from "../../store/work.ts";
import type { Activity } from "../../workflow/activity.ts";
import { JobError } from "../../workflow/failure.ts";
import { EFFORTS, MODEL_CLASSES } from "../../workflow/vocabulary.ts";
import { isFinal } from "../../workflow/work.ts";
import { Refusal } from "../protocol.ts";
import { sharedConfig } from "./parcel.ts";
import type { Outcome, Posting, Postings } from "./postings.ts";
import { queueOf } from "./queues.ts";
import type { Roster } from "./roster.ts";

/** A request for money that has to wait is answered after this long, and asked again. */
const LONG_POLL_MS = 5_000;

const name = z.string().min(1).max(200);
const names = z.array(name).max(10_000).readonly();
const amount = z.number().nonnegative();
const cast = { id: name, name, class: z.enum(MODEL_CLASSES), effort: z.enum(EFFORTS) };
const model = z.union([
  z.object({ ...cast, backend: z.literal("api"), provider: name }),
  z.object({ ...cast, backend: z.enum(CLIS) }),
]);
const callFacts = z.object({ model, purpose: z.enum(["work", "repair", "summary"]), tools: names });
const outcome = z.union([
  z.object({
    kind: z.literal("measured"),
    usage: z.object({ input: amount, cacheRead: amount, cacheWrite: amount, output: amount, reasoning: amount }),
    toolsCalled: z.array(z.string()).readonly(),
    feeUsd: amount.optional(),
  }),
  z.object({ kind: z.enum(["rejected", "unmeasured"]) }),
]);
/** The length of the journal before the entries that come with it. */
const at = z.int().nonnegative();
const entries = z.array(z.unknown());
const tagged = z.looseObject({ type: name });
/** A worker has the token and this version, so what its own code made is checked in outline only. */
const shaped = <Value>(outline: z.ZodType) => z.custom<Value>((value) => outline.safeParse(value).success);
const ending = z.union([
  z.object({ type: z.literal("job_done"), result: tagged }),
  z.object({ type: z.literal("job_failed"), failure: z.object({ cause: name, message: z.string() }) }),
]);

function call<Schema extends z.ZodType, Answer>(
  schema: Schema,
  answer: (input: z.output<Schema>, lease: string) => Answer | Promise<Answer>,
) {
  return async (input: z.input<Schema>, lease: string) => answer(schema.parse(input), lease);
}

export type Calls = ReturnType<typeof workerCalls>;

/** All that a worker can ask, but for files. An answer may be lost, so each is safe to repeat. */
export function workerCalls(hub: { commander: Commander; roster: Roster; postings: Postings; prefix: string }) {
  const { commander, roster, postings, prefix } = hub;
  const { store } = commander.runtime;
  const stale = (leases: readonly string[]) => leases.filter((lease) => !postings.isHeld(lease));
  const budgetOf = (lease: string) => postings.endedBudget(lease) ?? postings.heldBy(lease).host.budget;

  /** False for entries that have arrived before. */
  function isNext({ order }: Posting, at: number): boolean {
    const length = journalLength(store, { work: order.work.id, session: order.agent?.session ?? order.job.id });
    if (length < at) throw new JobError("outage", "The coordinator has gone back to an earlier journal.");
    return length === at;
  }

  return {
    checkIn: call(
      z.object({
        name,
        instance: name,
        state: z.enum(["online", "draining"]),
        backends: z.array(name).max(50),
        slots: z.int().positive(),
        sandbox: z.boolean(),
        leases: names,
        /** The work that it has worktrees or sessions of. */
        works: names,
      }),
      ({ leases, works, instance, ...member }) => {
        roster.checkIn(member, instance);
        const active = commander.scheduler.active();
        const rows = works.filter((id) => !active.includes(id)).map((id) => ({ id, row: findWork(store, id) }));
        return {
          queue: queueOf(prefix, member.backends),
          stale: stale(leases),
          atRest: rows
            .filter(({ row }) => row?.status !== "running")
            .map(({ id, row }) => ({ work: id, final: !row || isFinal(row.status) })),
        };
      },
    ),

    leave: call(z.object({ name, instance: name }), (worker) => roster.leave(worker.name, worker.instance)),

    claim: call(z.object({ dispatch: name, worker: name, leases: names }), async ({ dispatch, worker, leases }) => {
      const { holder, order, host, objects, shallow, copies } = postings.claim(dispatch, worker);
      return {
        ...{ lease: holder.lease, order, objects, shallow, stale: stale(leases) },
        files: Object.keys(host.files),
        config: sharedConfig(host.config),
        journal: await host.journal.read(),
        copies: [...copies].flatMap(([path, { source, stamp }]) => {
          const stats = lstatSync(source, { throwIfNoEntry: false });
          const link = stats?.isSymbolicLink() ? readlinkSync(source) : undefined;
          return stats && (link || stats.isFile()) ? { path, stamp, link, mode: stats.mode } : [];
        }),
      };
    }),

    read: call(z.object({ file: name, name: z.string().optional() }), ({ file, name = "" }, lease) => {
      const { files } = postings.heldBy(lease).host;
      if (!Object.hasOwn(files, file)) throw new Refusal(400, "The workspace has no such file.");
      return (files[file as keyof typeof files] as (name: string) => Promise<unknown>)(name);
    }),

    append: call(z.object({ at, entries }), async ({ at, entries }, lease) => {
      const posting = postings.heldBy(lease);
      if (isNext(posting, at)) await posting.host.journal.append(...entries);
    }),

    reserve: call(
      callFacts.extend({ key: name, inputTokens: amount, maxOutputTokens: amount, feeUsd: amount.optional() }),
      async ({ key, ...facts }, lease) => {
        const posting = postings.heldBy(lease);
        if (posting.reserving?.key !== key) posting.reserving = { key, answer: posting.host.budget.reserve(facts) };
        return Promise.race([posting.reserving.answer, sleep(LONG_POLL_MS, null, { ref: false })]);
      },
    ),

    settle: call(
      z.object({ reservation: z.object({ id: z.int(), maxOutputTokens: amount }), outcome, at, entries }),
      async ({ reservation, outcome, at, entries }, lease) => {
        await postings
          .endedBudget(lease)
          ?.settle(reservation, outcome)
          .catch(() => {});
        const posting = postings.heldBy(lease);
        await posting.host.budget.settle(reservation, outcome, ...(isNext(posting, at) ? entries : []));
        // The ledger of a coordinator that was restored from a backup may not have the call.
        if (isNext(posting, at)) await posting.host.journal.append(...entries);
      },
    ),

    check: call(z.object({ model }), ({ model }, lease) => postings.heldBy(lease).host.budget.check(model)),

    record: call(
      z.object({ call: callFacts.extend({ key: z.string(), ms: amount }), outcome }),
      ({ call, outcome }, lease) => budgetOf(lease).record(call, outcome),
    ),

    report: call(z.array(shaped<Activity>(tagged)), (activities, lease) => {
      const { host } = postings.heldBy(lease);
      for (const activity of activities) host.report(activity);
    }),

    finish: call(shaped<Outcome>(ending), (given, lease) => {
      const { events, order } = postings.heldBy(lease);
      events.emit("finished", { ...given, job: order.job.id });
    }),
  };
}
