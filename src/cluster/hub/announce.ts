import type { Runtime } from "../../coordinator/runtime.ts";
import { jobName } from "../../workflow/job.ts";
import { type ClusterState, canServe, noWorkerFor, writeClusterState } from "../state.ts";
import type { Postings } from "./postings.ts";
import type { Roster } from "./roster.ts";

/** Returns a function that stores the cluster's state if it has changed, and tells each work once why it waits. */
export function createAnnouncer(runtime: Runtime, roster: Roster, postings: Postings) {
  let stored = "";
  let told = new Set<string>();

  return (problem: string | null): void => {
    const all = postings.all();
    const waiting = all.filter(({ holder }) => !holder);
    const state: ClusterState = {
      workers: roster.all().map((member) => ({
        ...member,
        jobs: all.flatMap(({ holder }) => (holder?.worker === member.name ? holder.job : [])),
      })),
      waiting: waiting.map(({ order: { job }, needs }) => ({ job: job.id, step: jobName(job.spec), needs })),
      problem,
    };
    if (JSON.stringify(state) !== stored) {
      stored = JSON.stringify(state);
      writeClusterState(runtime.store, state);
      runtime.publish({ type: "cluster", work: "" });
    }

    const reasons = new Set<string>();
    for (const { order, needs } of roster.isSettled() ? waiting : []) {
      const reason = problem ?? (state.workers.some((worker) => canServe(worker, needs)) ? null : noWorkerFor(needs));
      const key = `${order.work.id} ${problem ? "Temporal" : needs}`;
      if (reason === null || reasons.has(key)) continue;
      reasons.add(key);
      const text = `${jobName(order.job.spec)} waits. ${reason}`;
      if (!told.has(key)) runtime.publish({ type: "notice", kind: "retry", work: order.work.id, text });
    }
    told = reasons;
  };
}
