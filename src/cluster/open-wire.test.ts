import { expect, test } from "vitest";
import { cluster } from "../config/sections/cluster.ts";
import { tlsOf } from "./hub/listen.ts";
import { coordinatorUrl } from "./worker/link.ts";

test("the coordinator listens on loopback, and beyond it only with TLS or on a private network", () => {
  expect(cluster.parse({})?.host).toBe("127.0.0.1");
  expect(() => tlsOf(cluster.parse({ host: "0.0.0.0" }), "/")).toThrow("others could read the token");
  expect(() => tlsOf(cluster.parse({ tls_cert: "cert.pem" }), "/")).toThrow("Set both");
  expect(tlsOf(cluster.parse({ host: "0.0.0.0", private_network: true }), "/")).toBeUndefined();
});

test("a worker sends its token over http only to loopback or on a private network", () => {
  for (const host of ["team.example", "127.0.0.1.example"])
    expect(() => coordinatorUrl(`http://${host}:7433`, false)).toThrow("others could read the token");
  expect(coordinatorUrl("http://team.example:7433", true).href).toBe("http://team.example:7433/");
  expect(coordinatorUrl(" HTTPS://team.example/tightship", false).href).toBe("https://team.example/tightship/");
});
