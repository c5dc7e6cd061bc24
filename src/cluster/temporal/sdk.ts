import { createRequire } from "node:module";
import manifest from "../../../package.json" with { type: "json" };
import { UsageError } from "../../errors.ts";
import type { ConnectionOptions } from "./server.ts";

/**
 * The SDK is an optional peer dependency, so the parts in use are declared here.
 * test/cluster/sdk/conforms.ts has the compiler check them against the real thing.
 */

export interface ClientSdk<Connection extends ClientConnection = ClientConnection> {
  Connection: {
    lazy(options: ConnectionOptions & { channelArgs: Record<string, number>; interceptors: [] }): Connection;
  };
  WorkflowClient: new (options: { connection: Connection; namespace: string }) => WorkflowClient;
}

interface ClientConnection {
  workflowService: { describeNamespace(request: { namespace: string }): Promise<unknown> };
  withAbortSignal<Value>(signal: AbortSignal, call: () => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

interface WorkflowClient {
  start(
    type: string,
    options: { workflowId: string; taskQueue: string; args: unknown[]; workflowIdConflictPolicy: "TERMINATE_EXISTING" },
  ): Promise<unknown>;
  getHandle(id: string): { result(): Promise<unknown>; cancel(): Promise<unknown> };
}

export interface WorkerSdk<Connection extends { close(): Promise<void> } = { close(): Promise<void> }, Logger = never> {
  Runtime: { install(options: { logger: Logger; shutdownSignals: [] } & typeof QUIET_CORE): unknown };
  DefaultLogger: new (level: "ERROR", write: () => void) => Logger;
  NativeConnection: { connect(options: ConnectionOptions): Promise<Connection> };
  Worker: { create(options: PollerOptions & { connection: Connection; namespace: string }): Promise<Poller> };
  bundleWorkflowCode(options: {
    workflowsPath: string;
    logger: Logger;
    webpackConfigHook<Config extends { resolve?: { modules?: string[] } }>(config: Config): Config;
  }): Promise<{ code: string }>;
}

export interface PollerOptions {
  taskQueue: string;
  identity?: string;
  workflowBundle?: { code: string };
  maxCachedWorkflows?: number;
  activities?: object;
  maxConcurrentActivityTaskExecutions?: number;
  maxHeartbeatThrottleInterval?: number;
  shutdownGraceTime?: number;
}

interface Poller {
  run(): Promise<void>;
  shutdown(): void;
  getState(): string;
}

export interface ActivitySdk {
  heartbeat(): void;
  cancellationSignal(): AbortSignal;
}

/** The SDK's own messages repeat what we report, with stack traces. */
const QUIET_CORE = { telemetryOptions: { logging: { filter: "off", forward: {} } } };

const require = createRequire(import.meta.url);
const PEERS = Object.entries(manifest.peerDependencies).filter(([name]) => name.startsWith("@temporalio/"));

/** Finds the SDK without loading it. */
export function requireSdk(): void {
  try {
    for (const [name] of PEERS) require.resolve(name);
  } catch (cause) {
    const packages = PEERS.map(([name, range]) => `"${name}@${range}"`).join(" ");
    throw new UsageError(
      `A cluster needs Temporal's SDK. Install it beside Tightship, with --global if Tightship has it:\n  npm install ${packages}`,
      { cause },
    );
  }
}

export const clientSdk = (): ClientSdk => require("@temporalio/client");
export const sdkVersion = (): string => require("@temporalio/worker/package.json").version;

/** The worker package shares state with its own dependencies, so no other copy of them will do. */
const requireAsWorker = () => createRequire(require.resolve("@temporalio/worker"));
export const activitySdk = (): ActivitySdk => requireAsWorker()("@temporalio/activity");
export const sdkFolders = () => requireAsWorker().resolve.paths("@temporalio/workflow") ?? [];

let loaded: ReturnType<typeof installWorkerSdk> | undefined;

export function workerSdk() {
  loaded ??= installWorkerSdk();
  return loaded;
}

function installWorkerSdk() {
  const sdk: WorkerSdk = require("@temporalio/worker");
  const logger = new sdk.DefaultLogger("ERROR", () => {});
  sdk.Runtime.install({ logger, shutdownSignals: [], ...QUIET_CORE });
  return { sdk, logger };
}
