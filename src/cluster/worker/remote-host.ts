import { randomUUID } from "node:crypto";
import { inTurn } from "../../repo/in-turn.ts";
import type { JobHost } from "../../steps/order.ts";
import type { Activity } from "../../workflow/activity.ts";
import { JobError } from "../../workflow/failure.ts";
import type { Calls } from "../hub/calls.ts";
import { Refusal } from "../protocol.ts";
import type { Link } from "./link.ts";
import { configOn, type Machine } from "./machine.ts";

/** A model's text comes in many small pieces. */
const REPORT_MS = 100;

export type Claim = Awaited<ReturnType<Calls["claim"]>>;

/** The `JobHost` of a job on a worker, whose journal, money and files are the coordinator's. */
export function remoteHost(options: {
  machine: Machine;
  link: Link;
  claim: Claim;
  signal: AbortSignal;
  sendCode(json: unknown): Promise<void>;
}): JobHost & { flush(): Promise<void> } {
  const { machine, link, claim, signal, sendCode } = options;
  const { lease } = claim;
  const journal = [...claim.journal];

  // What was paid for is handed in even after the job has been stopped, so only questions take the signal.
  const asJob = <Value>(request: Promise<Value>) =>
    request.catch((error) => {
      throw error instanceof Refusal ? new JobError("internal", error.message) : error;
    });
  const write = (entries: unknown[], send: () => Promise<unknown>) =>
    inTurn(`journal ${lease}`, async () => {
      await asJob(sendCode(entries).then(send));
      journal.push(...entries);
    });

  const activities: Activity[] = [];
  let reporting: NodeJS.Timeout | undefined;
  const flush = () =>
    inTurn(`report ${lease}`, async () => {
      clearTimeout(reporting);
      reporting = undefined;
      if (activities.length > 0)
        await link.call("report", activities.splice(0), { lease, onceMs: 2_000 }).catch(() => {});
    });

  const files = claim.files.map((file) => [
    file,
    (name?: string) => asJob(link.call("read", { file, name }, { lease, signal })),
  ]);

  return {
    workspace: machine.workspace,
    env: machine.env,
    config: configOn(machine, claim.config),
    files: Object.fromEntries(files) as JobHost["files"],
    signal,
    queued: (taken) => taken,
    flush,
    report(activity) {
      activities.push(activity);
      reporting ??= setTimeout(flush, REPORT_MS);
    },
    journal: {
      read: async () => [...journal],
      append: (...entries) => write(entries, () => link.call("append", { at: journal.length, entries }, { lease })),
    },
    budget: {
      async reserve(call) {
        const request = { ...call, key: randomUUID() };
        for (;;) {
          const reservation = await asJob(link.call("reserve", request, { lease, signal }));
          if (reservation) return reservation;
        }
      },
      settle: (reservation, outcome, ...entries) =>
        write(entries, () => link.call("settle", { reservation, outcome, at: journal.length, entries }, { lease })),
      check: (model) => asJob(link.call("check", { model }, { lease, signal })),
      record: (call, outcome) => asJob(link.call("record", { call, outcome }, { lease })),
    },
  };
}
