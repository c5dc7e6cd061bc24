import { tlsOf } from "../cluster/hub/listen.ts";
import { clusterToken } from "../cluster/protocol.ts";
import { noWorkerFor } from "../cluster/state.ts";
import { temporalProblem } from "../cluster/temporal/dispatcher.ts";
import { requireSdk } from "../cluster/temporal/sdk.ts";
import { temporalServer } from "../cluster/temporal/server.ts";
import type { Env } from "../config/env.ts";
import type { ClusterSettings } from "../config/sections/cluster.ts";
import { backendFor } from "../cost/cluster-backend.ts";
import type { ModelId } from "../cost/model.ts";
import { UsageError } from "../errors.ts";
import { type ClusterView, describeWorker, viewCluster } from "../ui/cluster-view.ts";
import type { Invocation } from "./invocation.ts";
import { look } from "./look.ts";

type Workers = readonly ClusterView["workers"][number][];

/** What `doctor` checks of a cluster. Its workers answer for the sandbox, the keys and the CLIs. */
export async function checkCluster(
  invocation: Invocation,
  { cluster, env }: { cluster: ClusterSettings; env: Env },
  check: (name: string, find: () => Promise<string>) => Promise<unknown>,
) {
  const view = await look(invocation, (store, writer) => viewCluster(store, writer !== undefined));
  const known: Workers = view?.workers ?? [];
  const workers = known.filter(({ state }) => state === "online" || state === "unknown");

  await check("cluster", async () => {
    clusterToken(env);
    const scheme = tlsOf(cluster, invocation.workspace.root) ? "https" : "http";
    return `Workers are served on ${scheme}://${cluster.host}:${cluster.port}.`;
  });
  await check("temporal", async () => {
    requireSdk();
    const server = temporalServer(env);
    const problem = await temporalProblem(server);
    if (problem) throw new UsageError(problem);
    return `${server.connection.address}, namespace ${server.namespace}.`;
  });
  await check("workers", async () => {
    const stuck = view?.waiting.find(({ served }) => !served);
    if (stuck) throw new UsageError(`${stuck.job} waits. ${noWorkerFor(stuck.needs)}`);
    if (workers.length === 0)
      throw new UsageError("None is online. Run `tightship start` here, and `tightship worker` on each machine.");
    return known.map((worker) => describeWorker(worker).filter(Boolean).join("; ")).join("\n");
  });

  return {
    backends: workers.flatMap(({ backends }) => backends),
    async describeModel(model: ModelId): Promise<string> {
      const names = workers.filter(({ backends }) => backends.includes(backendFor(model))).map(({ name }) => name);
      if (names.length === 0) throw new UsageError(`${model.id}: ${noWorkerFor(backendFor(model))}`);
      return `${model.id}: on ${names.join(", ")}.`;
    },
  };
}
