import type { Server } from "node:net";
import type { Env } from "../config/env.ts";

/** An HTTP proxy to `hosts` and nowhere else, through the user's own proxy if they have one. Not yet listening. */
export async function createProxy(options: {
  hosts: string[];
  env: Env;
  password?: string;
  onBlocked(host: string): void;
}): Promise<Server> {
  const { hosts, env, password, onBlocked } = options;
  // The package's entry point keeps one policy for the whole process, while each of our commands has its own.
  const [{ createHttpProxyServer }, { matchesDomainPatternWithPort }, parent, { createResolvedAddressGuard }] =
    await Promise.all([
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js"),
    ]);
  const http = env.HTTP_PROXY ?? env.http_proxy ?? "";
  return createHttpProxyServer({
    filter(port, requested) {
      const host = parent.isValidHost(requested) ? parent.canonicalizeHost(requested) : undefined;
      if (host === undefined) return false;
      const allowed = hosts.some((pattern) => matchesDomainPatternWithPort(host, port, pattern));
      if (!allowed) onBlocked(host);
      return allowed;
    },
    // Refuses an allowed name that resolves to this machine, or to a link-local address.
    lookupFor: createResolvedAddressGuard({ allowedDomains: hosts }).lookupFor,
    parentProxy: parent.resolveParentProxy({
      http,
      https: env.HTTPS_PROXY ?? env.https_proxy ?? http,
      noProxy: env.NO_PROXY ?? env.no_proxy ?? "",
    }),
    proxyAuthToken: password,
  });
}

/** Sends package managers and other HTTP clients to a proxy on loopback. */
export function proxyEnv(port: number, password?: string): Env {
  const url = `http://${password ? `tightship:${password}@` : ""}127.0.0.1:${port}`;
  const names = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
  const direct = "localhost,127.0.0.1,::1,0.0.0.0";
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    NO_PROXY: direct,
    no_proxy: direct,
    // Without this, Node's `fetch` and `http` ignore the variables above.
    NODE_USE_ENV_PROXY: "1",
    JAVA_TOOL_OPTIONS: `${java.join(" ")} -Daether.connector.http.useSystemProperties=true`,
  };
}

/** With no network, package managers would otherwise retry for a minute or more. */
export const OFFLINE_ENV: Env = { npm_config_fetch_retries: "0", PIP_RETRIES: "0", CARGO_NET_RETRY: "0" };
