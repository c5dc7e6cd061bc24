import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { CLI } from "../support/cli.ts";
import { tempDir } from "../support/git.ts";
import { openCluster, TOKEN } from "./cluster.ts";

const ROUTES =
  "checkIn leave claim read append reserve settle check record report finish objects/get objects/put copy".split(" ");
const WORKER = { authorization: `Bearer ${TOKEN}`, "x-tightship-version": manifest.version };
const refusedWith = (text) => ({ code: 2, stderr: expect.stringContaining(text) });

test("every route needs the token, bounds its body, and gives nothing without a lease", async () => {
  const cluster = await openCluster({}, { temporalUp: false });
  await cluster.daemon();
  async function post(path, { headers = WORKER, body = "{}" } = {}) {
    const sent = request({
      host: "127.0.0.1",
      port: cluster.port,
      path: `/${path}`,
      method: "POST",
      headers,
      agent: false,
    });
    const [response] = await once(sent.end(body), "response");
    sent.on("error", () => {}).destroy();
    return response.statusCode;
  }

  for (const path of [...ROUTES, "unknown"]) {
    for (const headers of [{}, { ...WORKER, authorization: `Bearer ${TOKEN}x` }])
      expect([path, await post(path, { headers })]).toEqual([path, 401]);
    expect([path, await post(path, { headers: { ...WORKER, "content-length": 2 ** 31 } })]).toEqual([path, 413]);
  }
  expect(await post("checkIn", { headers: { ...WORKER, "transfer-encoding": "chunked" } })).toBe(411);
  expect([await post("checkIn", { body: "{" }), await post("checkIn")]).toEqual([400, 400]);
  const withoutLease = {
    claim: { dispatch: "guess", worker: "a", leases: [] },
    read: { file: "commitPolicy" },
    append: { at: 0, entries: [1] },
    "objects/get": [],
    "objects/put": {},
    copy: ".env",
  };
  for (const [path, body] of Object.entries(withoutLease))
    expect([path, await post(path, { body: JSON.stringify(body) })]).toEqual([path, 409]);
  expect((await cluster.status()).cluster.workers).toEqual([]);
});

test("a worker with a wrong token, version, name, backend or address says which, and stops", async () => {
  const cluster = await openCluster({}, { temporalUp: false });
  await cluster.daemon();
  const older = tempDir();
  cpSync(dirname(CLI), join(older, "dist"), { recursive: true });
  symlinkSync(join(CLI, "../../node_modules"), join(older, "node_modules"));
  writeFileSync(join(older, "package.json"), '{"type": "module"}');
  for (const name of readdirSync(join(older, "dist")).filter((name) => name.endsWith(".js"))) {
    const file = join(older, "dist", name);
    writeFileSync(file, readFileSync(file, "utf8").replace(`version = "${manifest.version}"`, 'version = "0.0.1"'));
  }
  const refusal = (options) => cluster.worker("a", options).done;

  expect(await refusal({ env: { TIGHTSHIP_CLUSTER_TOKEN: `${TOKEN}x` } })).toMatchObject(refusedWith("another token"));
  expect(await refusal({ env: { TIGHTSHIP_CLUSTER_TOKEN: "short" } })).toMatchObject(refusedWith("32 or more"));
  expect(await refusal({ cli: join(older, "dist/tightship.js") })).toMatchObject(refusedWith("and this worker 0.0.1"));
  expect(await refusal({ flags: ["--backend", "codex"] })).toMatchObject(refusedWith("no key or login for codex"));
  expect(await refusal({ url: `127.0.0.1:${cluster.port}` })).toMatchObject(refusedWith("http or https URL"));
  await cluster.worker("a").said("Connected");
  expect(await refusal()).toMatchObject(refusedWith("already running here"));
  await cluster.worker("a", { env: { HOME: tempDir() } }).said("Another worker is online as a");
});

test("with TLS, only a worker that trusts the certificate connects", async () => {
  const dir = tempDir();
  const subject = ["-subj", "/CN=coordinator", "-addext", "subjectAltName=IP:127.0.0.1"];
  const files = ["-keyout", "key.pem", "-out", "cert.pem"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", ...files, ...subject], {
    cwd: dir,
    stdio: "pipe",
  });
  const tls = { tls_cert: join(dir, "cert.pem"), tls_key: join(dir, "key.pem") };
  const cluster = await openCluster({}, { temporalUp: false, cluster: tls });
  await cluster.daemon();
  const url = `https://127.0.0.1:${cluster.port}`;
  await cluster.worker("doubting", { url }).said("self-signed certificate");
  await cluster.worker("trusting", { url, env: { NODE_EXTRA_CA_CERTS: tls.tls_cert } }).said(`Connected to ${url}`);
});
