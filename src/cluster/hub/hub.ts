import { randomBytes } from "node:crypto";
import type { Env } from "../../config/env.ts";
import type { ClusterSettings } from "../../config/sections/cluster.ts";
import type { Closable, Commander } from "../../coordinator/coordinator.ts";
import { sweepPacks } from "../../repo/cluster-packs.ts";
import type { Store } from "../../store/database.ts";
import { readMemo, writeMemo } from "../../store/memos.ts";
import { loadWork } from "../../store/work.ts";
import { clusterToken } from "../protocol.ts";
import { readClusterState } from "../state.ts";
import { type Dispatcher, openDispatcher } from "../temporal/dispatcher.ts";
import { requireSdk } from "../temporal/sdk.ts";
import { temporalServer } from "../temporal/server.ts";
import { createAnnouncer } from "./announce.ts";
import { workerApi } from "./api.ts";
import { workerCalls } from "./calls.ts";
import { listen } from "./listen.ts";
import { leavesCoordinator, needsOf } from "./parcel.ts";
import { createPostings } from "./postings.ts";
import { assignQueues } from "./queues.ts";
import { createRoster } from "./roster.ts";
import { runRemotely } from "./run-remotely.ts";

/** A worker's silence is no event, so it is looked for. Displays are brought up to date at the same pace. */
const TICK_MS = 500;
/** A daemon takes up its work as it starts, and `resume` as its command arrives. */
const ADOPTION_MS = 30_000;

/** The coordinator's side of a cluster: it serves workers, and sends them the jobs that can leave this machine. */
export async function openHub(commander: Commander, settings: ClusterSettings, env: Env): Promise<Closable> {
  const { runtime, scheduler } = commander;
  const { store, workspace } = runtime;
  requireSdk();
  const token = clusterToken(env);
  const server = temporalServer(env);
  const prefix = prefixOf(store);

  let assigning = false;
  function onChange(): void {
    if (assigning) return;
    assigning = true;
    setImmediate(() => {
      assigning = false;
      assignQueues(prefix, roster, postings.all());
    });
  }
  const roster = createRoster(readClusterState(store)?.workers ?? [], onChange);
  const postings = createPostings(store, onChange);
  const api = workerApi({ token, postings, calls: workerCalls({ commander, roster, postings, prefix }) });
  await sweepPacks(workspace.stateDir);
  const listening = await listen(settings, workspace.root, api.fetch);

  let problem: string | null = null;
  const onProblem = (found: string | null) => {
    problem = found;
  };
  // Most commands run no job, and the SDK takes a second to load.
  let opened: Promise<Dispatcher> | undefined;
  const dispatcher = () =>
    (opened ??= openDispatcher({ server, prefix, stateDir: workspace.stateDir, onProblem }).catch((error) => {
      opened = undefined;
      throw error;
    }));
  const remote = {
    postings,
    dispatcher,
    onChange,
    leaseMs: settings.lease_seconds * 1000,
    stopping: scheduler.stopping,
  };

  const { runJob: runHere, settings: settingsHere } = runtime;
  const { ownProviders } = await settingsHere();
  runtime.settings = async (given) => ({ ...(await settingsHere(given)), workerBackends: roster.backends });
  runtime.runJob = (order, host) => {
    if (!leavesCoordinator(order, { config: host.config, ownProviders })) return runHere(order, host);
    const needs = needsOf(order, () => loadWork(store, order.work.id).subscriptions);
    return runRemotely(remote, { order, host, needs });
  };

  const announce = createAnnouncer(runtime, roster, postings);
  const guarded = (duty: () => void) => () => {
    try {
      duty();
    } catch (error) {
      runtime.onFault(error);
    }
  };
  const tick = guarded(() => {
    roster.expire();
    announce(problem);
  });
  tick();
  const ticking = setInterval(tick, TICK_MS);
  const adopting = setTimeout(guarded(postings.disownInherited), ADOPTION_MS);

  return {
    async close() {
      clearInterval(ticking);
      clearTimeout(adopting);
      await listening.close();
      tick();
      await opened?.then(
        (open) => open.close(),
        () => {},
      );
    },
  };
}

function prefixOf(store: Store): string {
  const prefix = readMemo<string>(store, "cluster/prefix") ?? `tightship-${randomBytes(6).toString("hex")}`;
  writeMemo(store, "cluster/prefix", prefix);
  return prefix;
}
