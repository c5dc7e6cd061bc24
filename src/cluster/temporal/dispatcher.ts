import { setTimeout as sleep } from "node:timers/promises";
import { workflowBundle } from "./bundle.ts";
import { poll, RETRY_MS } from "./poll.ts";
import { clientSdk } from "./sdk.ts";
import { type TemporalServer, unreachable } from "./server.ts";
import type { Ticket } from "./ticket.ts";

const PATIENCE_MS = 5_000;
const ENDINGS = ["WorkflowFailedError", "WorkflowNotFoundError"];

/** The coordinator's side of Temporal. Each job has one workflow, under the job's id. */
export interface Dispatcher {
  /** Waits out any outage. A workflow that an earlier attempt left is ended. */
  start(job: string, ticket: Ticket, signal: AbortSignal): Promise<void>;
  /** Resolves when the job's workflow is over, whichever coordinator started it. */
  ended(job: string, signal: AbortSignal): Promise<void>;
  /** Tried once: a worker's next check-in tells it the same. */
  cancel(job: string): Promise<void>;
  close(): Promise<void>;
}

function connect({ connection }: TemporalServer) {
  return clientSdk().Connection.lazy({
    ...connection,
    // gRPC would otherwise wait up to two minutes before it noticed that the server is back.
    channelArgs: { "grpc.max_reconnect_backoff_ms": RETRY_MS },
    // The SDK's own retries would hide an outage for as long as they last.
    interceptors: [],
  });
}

export async function temporalProblem(server: TemporalServer): Promise<string | undefined> {
  const { namespace } = server;
  const connection = connect(server);
  try {
    const describe = () => connection.workflowService.describeNamespace({ namespace });
    await connection.withAbortSignal(AbortSignal.timeout(PATIENCE_MS), describe);
    return undefined;
  } catch (error) {
    return unreachable(server, error);
  } finally {
    await connection.close();
  }
}

export async function openDispatcher(options: {
  server: TemporalServer;
  /** Begins the name of every workflow and queue, so that clusters can share a namespace. */
  prefix: string;
  stateDir: string;
  onProblem(problem: string | null): void;
}): Promise<Dispatcher> {
  const { server, prefix, onProblem } = options;
  // Workflows run here, so that a worker which is lost or paused holds up nothing but its own jobs.
  const workflows = {
    taskQueue: prefix,
    workflowBundle: await workflowBundle(options.stateDir),
    maxCachedWorkflows: 0,
  };
  const closing = new AbortController();
  const polling = poll(server, workflows, { signal: closing.signal, onProblem });
  const connection = connect(server);
  const client = new (clientSdk().WorkflowClient)({ connection, namespace: server.namespace });
  const idOf = (job: string) => `${prefix}/${job}`;

  async function persist(signal: AbortSignal, call: () => Promise<unknown>): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      try {
        await connection.withAbortSignal(signal, call);
        return onProblem(null);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof Error && ENDINGS.includes(error.name)) return onProblem(null);
        onProblem(unreachable(server, error));
        await sleep(RETRY_MS, undefined, { signal });
      }
    }
  }

  return {
    start: (job, ticket, signal) =>
      persist(signal, () =>
        client.start("tightshipJob", {
          workflowId: idOf(job),
          taskQueue: prefix,
          args: [ticket],
          workflowIdConflictPolicy: "TERMINATE_EXISTING",
        }),
      ),
    ended: (job, signal) => persist(signal, () => client.getHandle(idOf(job)).result()),
    async cancel(job) {
      const cancel = () => client.getHandle(idOf(job)).cancel();
      await connection.withAbortSignal(AbortSignal.timeout(PATIENCE_MS), cancel).catch(() => {});
    },
    async close() {
      closing.abort();
      await Promise.all([polling, connection.close()]);
    },
  };
}
