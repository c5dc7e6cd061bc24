import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import type { ClusterSettings } from "../../config/sections/cluster.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { isLoopback } from "../protocol.ts";

/** A large pack may take long to arrive. A worker closes its idle connections first, and so never finds one reset. */
const TIMEOUTS = { requestTimeout: 30 * 60_000, keepAliveTimeout: 65_000 };

/** The certificate and key, if there are any. Refuses settings that would put the token and the code on an open wire. */
export function tlsOf(settings: ClusterSettings, root: string): { cert: Buffer; key: Buffer } | undefined {
  const { host, tls_cert, tls_key } = settings;
  if (tls_cert && tls_key) {
    try {
      return { cert: readFileSync(resolve(root, tls_cert)), key: readFileSync(resolve(root, tls_key)) };
    } catch (cause) {
      throw new UsageError(`cluster.tls_cert or cluster.tls_key cannot be read: ${messageOf(cause)}`, { cause });
    }
  }
  if (tls_cert || tls_key) throw new UsageError("Set both cluster.tls_cert and cluster.tls_key.");
  if (isLoopback(host) || settings.private_network) return undefined;
  throw new UsageError(
    `On ${host} without TLS, others could read the token and your code. Set cluster.tls_cert and cluster.tls_key, ` +
      "or cluster.private_network if the network itself keeps them out.",
  );
}

export async function listen(
  settings: ClusterSettings,
  root: string,
  fetch: Parameters<typeof getRequestListener>[0],
): Promise<{ close(): Promise<void> }> {
  const { host, port } = settings;
  const tls = tlsOf(settings, root);
  const listener = getRequestListener(fetch, { overrideGlobalObjects: false });
  try {
    const server = tls ? createSecureServer({ ...TIMEOUTS, ...tls }, listener) : createServer(TIMEOUTS, listener);
    await once(server.listen(port, host), "listening");
    return {
      async close() {
        const closed = once(server.close(), "close");
        server.closeAllConnections();
        await closed;
      },
    };
  } catch (cause) {
    throw new UsageError(`Cannot serve workers on ${host}:${port}: ${messageOf(cause)}. Check the keys of cluster.`, {
      cause,
    });
  }
}
