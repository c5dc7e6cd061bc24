import { readClusterState } from "../cluster/state.ts";
import type { Config } from "../config/schema.ts";
import type { Invocation } from "./invocation.ts";
import { look } from "./look.ts";

/** With a cluster, the backends of the workers that the coordinator last knew. They stand in for this machine's. */
export async function lookAtBackends(invocation: Invocation, config: Config): Promise<string[] | undefined> {
  if (!config.cluster) return undefined;
  const state = await look(invocation, readClusterState);
  return state?.workers.flatMap(({ backends }) => backends) ?? [];
}
