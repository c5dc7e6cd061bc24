import { canServe, noWorkerFor, readClusterState } from "../cluster/state.ts";
import type { Store } from "../store/database.ts";
import { indent, oneLine, table } from "./text.ts";

export type ClusterView = NonNullable<ReturnType<typeof viewCluster>>;

/** The workers and what waits for them, or null without a cluster. Only a running coordinator knows their state. */
export function viewCluster(store: Store, live: boolean) {
  const stored = readClusterState(store);
  if (!stored) return null;
  const workers = stored.workers.map((worker) => ({
    ...worker,
    state: live ? worker.state : ("unknown" as const),
    jobs: live ? worker.jobs : [],
    offers: [...worker.backends, "gates", ...(worker.sandbox ? [] : ["no sandbox"])].join(", "),
    load: live && worker.state !== "offline" ? `${worker.jobs.length} of ${worker.slots} busy` : "",
  }));
  const waiting = (live ? stored.waiting : []).map((job) => ({
    ...job,
    served: stored.workers.some((worker) => canServe(worker, job.needs)),
  }));
  const stuck = waiting.flatMap(({ job, step, needs, served }) =>
    served ? [] : `${job} ${step} waits. ${noWorkerFor(needs)}`,
  );
  /** What the owner has to put right before work can go on. */
  const problems = [...stuck, ...(live && stored.problem ? [stored.problem] : [])].map((line) => oneLine(line, 400));
  return { workers, waiting, problems };
}

export function describeWorker({ name, state, load, offers }: ClusterView["workers"][number]): string[] {
  return [name, state === "unknown" ? "seen earlier" : state, load, offers].map((cell) => oneLine(cell, 100));
}

export function clusterText({ workers, waiting, problems }: ClusterView): string {
  const queued = waiting.filter(({ served }) => served).length;
  const lines = [
    workers.length > 0 ? table(workers.map(describeWorker)) : "None yet. Start one with: tightship worker",
    ...(queued > 0 ? [`Waiting for a free worker: ${queued}`] : []),
    ...problems,
  ];
  return `Workers\n${indent(lines.join("\n"))}`;
}
