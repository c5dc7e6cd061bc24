import { closeSync, mkdirSync, openSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import type { Env } from "../config/env.ts";
import type { Confinement } from "./confinement.ts";
import type { Destinations } from "./destinations.ts";
import { listen } from "./listen.ts";
import { createProxy, OFFLINE_ENV, proxyEnv } from "./proxy.ts";

/** Above the range from which Linux picks free ports. */
const PROXY_PORT = 63128;
const INSIDE = "/dev/.bridge";

/**
 * Gives a sandbox a network of its own with only loopback. Each way out is a port on which socat listens inside, and
 * a Unix socket on which the runtime listens outside.
 */
export async function bridgeNetwork(
  { env, record, onBlocked, defer }: Confinement,
  { hosts, ports }: Destinations,
): Promise<{ args: string[]; prelude: string; env: Env }> {
  const servers = new Map<number, Server>(ports.map((port) => [port, forwarder(port)]));
  if (hosts.length > 0) servers.set(PROXY_PORT, await createProxy({ hosts, env, onBlocked }));
  const clientEnv = hosts.length > 0 ? proxyEnv(PROXY_PORT) : OFFLINE_ENV;
  if (servers.size === 0) return { args: ["--unshare-net"], prelude: "", env: clientEnv };

  const folder = join(record.dir, "bridge");
  mkdirSync(folder);
  // A socket's path ends at 107 bytes, and the state directory may be deeper than that.
  const fd = openSync(folder, "r");
  defer(() => closeSync(fd));
  for (const [port, server] of servers) defer(await listen(server, { path: `/proc/self/fd/${fd}/${port}` }));
  return {
    args: ["--unshare-net", "--ro-bind", folder, INSIDE],
    prelude: [...servers.keys()].map((port) => relay(port, `UNIX-CONNECT:${INSIDE}/${port}`)).join("\n"),
    env: clientEnv,
  };
}

/** Shell lines that pass a loopback port on to a socat address. They wait until it listens, and exit if it cannot. */
export function relay(port: number, address: string): string {
  const listening = `:${port.toString(16).toUpperCase().padStart(4, "0")} 00000000:0000 0A`;
  return `
socat -t 60 TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=512,nodelay ${address} >/dev/null 3>&- &
until grep -q "${listening}" /proc/net/tcp; do [ $? = 1 ] && kill -0 $! 2>/dev/null || exit 1; done`;
}

function forwarder(port: number): Server {
  return createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ host: "localhost", port, allowHalfOpen: true, noDelay: true });
    pipeline(inside, outside, () => {});
    pipeline(outside, inside, () => {});
  });
}
