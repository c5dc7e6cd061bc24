import type { Closable, Commander } from "../coordinator/coordinator.ts";
import { readClusterState, writeClusterState } from "./state.ts";

/** With `cluster` in the config, sends jobs to workers from now on. Without it, nothing more is loaded. */
export async function openCluster(commander: Commander): Promise<Closable | undefined> {
  const { store, settings } = commander.runtime;
  const { config, env } = await settings();
  if (config.cluster) return (await import("./hub/hub.ts")).openHub(commander, config.cluster, env);
  if (readClusterState(store)) writeClusterState(store, null);
  return undefined;
}
