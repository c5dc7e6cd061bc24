import { canServe, noWorkerFor, readClusterState } from "../cluster/state.ts";
import type { Store } from "../store/database.ts";
import { indent, oneLine, table } from "./text.ts";

export type ClusterView = NonNullable<ReturnType<typeof viewCluster>>;

/** The workers and what waits for them, or null without a cluster. Only a running coordinator knows their state. */
export function viewCluster(store: Store, live: boolean) {
  const state = readClusterState(store);
  if (!state) return null;
  if (!live) {
    const workers = state.workers.map((worker) => ({ ...worker, state: "unknown" as const, jobs: [] }));
    return { workers, waiting: [], problem: null };
  }
  const waiting = state.waiting.map((job) => {
    const served = state.workers.some((worker) => canServe(worker, job.needs));
    return { ...job, served, reason: served ? "It waits for a free worker." : noWorkerFor(job.needs) };
  });
  return { ...state, waiting };
}

export function describeWorker({ name, state, jobs, slots, backends, sandbox }: ClusterView["workers"][number]) {
  const has = [...backends, "gates", ...(sandbox ? [] : ["no sandbox"])].join(", ");
  const load = state === "online" || state === "draining" ? `${jobs.length} of ${slots} busy` : "";
  return [name, state === "unknown" ? "seen earlier" : state, load, has].map((cell) => oneLine(cell, 100));
}

/** What the owner has to put right before work can go on. */
export function clusterProblems({ problem, waiting }: ClusterView): string[] {
  const stuck = waiting
    .filter(({ served }) => !served)
    .map(({ job, step, reason }) => `${job} ${step} waits. ${reason}`);
  return [...(problem ? [problem] : []), ...stuck].map((line) => oneLine(line, 400));
}

export function clusterText(view: ClusterView): string {
  const queued = view.waiting.filter(({ served }) => served).length;
  const lines = [
    view.workers.length > 0 ? table(view.workers.map(describeWorker)) : "None yet. Start one with: tightship worker",
    ...(queued > 0 ? [`Waiting for a free worker: ${queued}`] : []),
    ...clusterProblems(view),
  ];
  return `Workers\n${indent(lines.join("\n"))}`;
}
