import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/git.ts";
import { temporalServer } from "./server.ts";

test("with nothing set, it is the development server", () => {
  expect(temporalServer({})).toEqual({ namespace: "default", connection: { address: "localhost:7233", tls: false } });
});

test("an API key turns TLS on, unless that is turned off", () => {
  expect(temporalServer({ TEMPORAL_API_KEY: "key" }).connection).toEqual({
    address: "localhost:7233",
    apiKey: "key",
    tls: {},
  });
  expect(temporalServer({ TEMPORAL_API_KEY: "key", TEMPORAL_TLS: "False" }).connection.tls).toBe(false);
});

test("certificates come from files or from the variables themselves", () => {
  const dir = tempDir();
  writeFiles(dir, { "client.pem": "CERT" });
  const env = {
    TEMPORAL_TLS_CLIENT_CERT_PATH: join(dir, "client.pem"),
    TEMPORAL_TLS_CLIENT_KEY_DATA: "KEY",
    TEMPORAL_TLS_SERVER_CA_CERT_DATA: "CA",
  };
  expect(temporalServer(env).connection.tls).toEqual({
    clientCertPair: { crt: Buffer.from("CERT"), key: Buffer.from("KEY") },
    serverRootCACertificate: Buffer.from("CA"),
  });
});

test.each([
  [{ TEMPORAL_ADDRESS: "http://localhost:7233" }, "must be HOST:PORT"],
  [{ TEMPORAL_TLS: "maybe" }, "true or false"],
  [{ TEMPORAL_TLS_CLIENT_KEY_DATA: "KEY" }, "Set both"],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: "/no/such.pem" }, "TEMPORAL_TLS_SERVER_CA_CERT_PATH cannot be read"],
])("%o is refused", (env, message) => {
  expect(() => temporalServer(env)).toThrow(message);
});
