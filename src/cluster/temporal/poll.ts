import { setTimeout as sleep } from "node:timers/promises";
import { type PollerOptions, workerSdk } from "./sdk.ts";
import { type TemporalServer, unreachable } from "./server.ts";

export const RETRY_MS = 1_000;

/** Takes tasks from a queue, through any outage, until `signal` fires. Then it lets those that it has end. */
export async function poll(
  server: TemporalServer,
  options: PollerOptions,
  { signal, onProblem }: { signal: AbortSignal; onProblem(problem: string | null): void },
): Promise<void> {
  const { sdk } = workerSdk();
  while (!signal.aborted) {
    let connection: Awaited<ReturnType<typeof sdk.NativeConnection.connect>> | undefined;
    let stop = () => {};
    try {
      connection = await sdk.NativeConnection.connect(server.connection);
      const poller = await sdk.Worker.create({ ...options, connection, namespace: server.namespace });
      onProblem(null);
      const running = poller.run();
      stop = () => poller.getState() === "RUNNING" && poller.shutdown();
      if (signal.aborted) stop();
      signal.addEventListener("abort", stop);
      await running;
    } catch (error) {
      onProblem(unreachable(server, error));
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    } finally {
      signal.removeEventListener("abort", stop);
      await connection?.close().catch(() => {});
    }
  }
}
