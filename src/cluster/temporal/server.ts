import { readFileSync } from "node:fs";
import type { Env } from "../../config/env.ts";
import { messageOf, UsageError } from "../../errors.ts";

export interface ConnectionOptions {
  address: string;
  apiKey?: string;
  tls:
    | false
    | { serverNameOverride?: string; serverRootCACertificate?: Buffer; clientCertPair?: { crt: Buffer; key: Buffer } };
}

export interface TemporalServer {
  namespace: string;
  connection: ConnectionOptions;
}

/** Reads the variables that Temporal's own CLI and SDKs read. An API key or any TLS setting turns TLS on. */
export function temporalServer(env: Env): TemporalServer {
  const setting = (name: string) => env[`TEMPORAL_${name}`]?.trim() || undefined;
  function pem(name: string): Buffer | undefined {
    const [data, path] = [setting(`TLS_${name}_DATA`), setting(`TLS_${name}_PATH`)];
    try {
      return data ? Buffer.from(data) : path ? readFileSync(path) : undefined;
    } catch (cause) {
      throw new UsageError(`TEMPORAL_TLS_${name}_PATH cannot be read: ${messageOf(cause)}`, { cause });
    }
  }

  const address = setting("ADDRESS") ?? "localhost:7233";
  if (!/^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i.test(address))
    throw new UsageError("TEMPORAL_ADDRESS must be HOST:PORT, such as localhost:7233.");
  const [crt, key] = [pem("CLIENT_CERT"), pem("CLIENT_KEY")];
  if (!crt !== !key) throw new UsageError("Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH.");
  const apiKey = setting("API_KEY");
  const tls = {
    serverNameOverride: setting("TLS_SERVER_NAME"),
    serverRootCACertificate: pem("SERVER_CA_CERT"),
    clientCertPair: crt && key && { crt, key },
  };
  const asked = setting("TLS")?.toLowerCase();
  if (asked && !["true", "1", "false", "0"].includes(asked))
    throw new UsageError("TEMPORAL_TLS must be true or false.");
  const secure = asked ? asked === "true" || asked === "1" : [apiKey, ...Object.values(tls)].some(Boolean);
  return { namespace: setting("NAMESPACE") ?? "default", connection: { address, apiKey, tls: secure && tls } };
}

export function unreachable({ connection, namespace }: TemporalServer, error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const reason = /[\w ]*(refused|timed out|not found|unauthori[sz]ed|denied|certificate)[\w ]*/i.exec(messageOf(cause));
  return (
    `Temporal at ${connection.address}, namespace ${namespace}, cannot be used (${reason?.[0].trim() ?? messageOf(cause).slice(0, 200)}). ` +
    "Check TEMPORAL_ADDRESS, or start one with: temporal server start-dev"
  );
}
