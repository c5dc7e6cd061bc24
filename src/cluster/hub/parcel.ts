import type { Config } from "../../config/schema.ts";
import type { Settings } from "../../coordinator/settings.ts";
import { backendFor, subscriptionTo } from "../../cost/cluster-backend.ts";
import { type Clone, openClone } from "../../repo/clone.ts";
import { gatherObjects, presentObjects, shallowEdge } from "../../repo/cluster-packs.ts";
import { type Copies, findCopies } from "../../repo/copies.ts";
import { startingCommit } from "../../repo/starting-commit.ts";
import type { JobHost, JobOrder } from "../../steps/order.ts";
import { objectIdsIn } from "../object-ids.ts";

/** The jobs that call no model and yet run the repository's code. */
const RUN_COMMANDS = ["baseline", "gates", "action"];

/**
 * Whatever calls a model or runs the repository's code goes to a worker. The rest is git in the user's repository and
 * the clone, and what exists only on this machine: the owner's research command, and an embedding program's agents.
 */
export function leavesCoordinator(
  { job: { spec }, agent }: JobOrder,
  { config, ownProviders }: Pick<Settings, "config" | "ownProviders">,
): boolean {
  if (agent?.model.backend === "api" && ownProviders?.includes(agent.model.provider)) return false;
  if (spec.type === "step" && spec.brief.purpose === "outside_research")
    return config.research_defaults.command.length === 0;
  return agent !== undefined || RUN_COMMANDS.includes(spec.type);
}

/** The backend that a job's worker must have, or null if any worker will do. */
export function needsOf({ agent }: JobOrder, subscriptions: () => readonly string[]): string | null {
  if (!agent) return null;
  const { backend } = agent.model;
  return backend !== "api" && subscriptions().includes(backend) ? subscriptionTo(backend) : backendFor(agent.model);
}

/** The config without the addresses, secrets and switches that are one machine's own. */
export function sharedConfig(config: Config): Config {
  const { hosts, copy } = config.sandbox;
  return {
    ...config,
    cluster: undefined,
    providers: {},
    webhooks: [],
    sandbox: { enabled: true, hosts, copy, ports: [], env: [], read: [] },
    research_defaults: { ...config.research_defaults, command: [] },
  };
}

/** What a job needs of the user's repository, made ready while it is still in reach. */
export interface Parcel {
  order: JobOrder;
  /** Absent for work that is in no repository, such as the review of a diff file. */
  clone?: Clone;
  /** The commits and trees that the order and the journal name. */
  objects: string[];
  shallow: string[];
  copies: Copies;
}

export async function packParcel(given: JobOrder, host: JobHost): Promise<Parcel> {
  const { repository, base } = given.work.target;
  if (!base) return { order: given, objects: [], shallow: [], copies: new Map() };
  const clone = await openClone({ repository, stateDir: host.workspace.stateDir, env: host.env });
  const order = await withStartingCommit(clone, given);
  const nothing = { files: new Set<string>(), folders: new Set<string>(), submodules: [] };
  const [ordered, journalled, copies] = await Promise.all([
    gatherObjects(clone, order.work.id, objectIdsIn(order)),
    host.journal.read().then((journal) => presentObjects(clone, objectIdsIn(journal))),
    findCopies(repository, host.config.sandbox.copy, nothing),
  ]);
  const objects = [...new Set([...ordered, ...journalled])];
  return { order, clone, objects, copies, shallow: await shallowEdge(clone) };
}

/** Which earlier branches still exist is a question for the user's repository. */
async function withStartingCommit(clone: Clone, order: JobOrder): Promise<JobOrder> {
  const { spec } = order.job;
  if (spec.type !== "baseline") return order;
  const base = await startingCommit(clone, { ...spec, work: order.work.id });
  return { ...order, job: { ...order.job, spec: { ...spec, base, earlier: [] } } };
}
