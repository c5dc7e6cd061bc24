import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopbackServer, put, shellSite, textOf } from "../../test/support/shell-site.ts";

const get = (url) => `node -e 'fetch("${url}").then((r) => r.text()).then(console.log, () => console.log("refused"))'`;

/** Asks the sandbox's proxy, as a package manager would. */
const viaProxy = (url) => `node -e '
  const { hostname, port } = new URL(process.env.HTTP_PROXY);
  require("http").get({ hostname, port, path: "${url}" }, (r) => { r.resume(); process.exitCode = +(r.statusCode !== 200) })'`;

test("the host's loopback is out of reach, but for sandbox.ports", async () => {
  const [listed, other] = [await loopbackServer(), await loopbackServer()];
  const both = `${get(listed.url)}; ${get(other.url)}`;
  expect((await shellSite().run(both)).output).toBe("refused\nrefused\n");
  const site = shellSite({ settings: { ports: [listed.port] } });
  expect((await site.run(`${both}; ${get(`http://localhost:${listed.port}`)}`)).output).toBe(
    "reached\nrefused\nreached\n",
  );
  expect(other.requests).toEqual([]);
});

test("a test can listen on loopback or a Unix socket, and connect to itself", async () => {
  const site = shellSite();
  put(
    join(site.worktree, "self.js"),
    `const net = require("net");
     for (const address of [{ port: 0, host: "localhost" }, { path: require("os").tmpdir() + "/s" }]) {
       const server = net.createServer((socket) => socket.end("ok", () => server.close()));
       server.listen(address, () => net.connect({ ...address, port: server.address().port }).on("data", (d) => console.log("" + d)));
     }`,
  );
  expect(await site.run("node self.js")).toMatchObject({ exitCode: 0, output: "ok\nok\n" });
});

test("each of several commands at once reaches only the hosts of its own policy", async () => {
  // The user's own proxy stands in for every host, so that nothing leaves the machine.
  const outside = await loopbackServer();
  const site = shellSite({
    settings: { hosts: ["*.listed.test"] },
    env: () => ({ HTTP_PROXY: outside.url, PIP_INDEX_URL: "http://index.test/simple" }),
  });
  const [listed, setup, gate, unlisted] = await Promise.all([
    site.run(viaProxy("http://api.listed.test/listed")),
    site.run(viaProxy("http://index.test/setup"), { network: "registries" }),
    site.run(viaProxy("http://index.test/gate")),
    site.run(viaProxy("http://unlisted.test/"), { network: "registries" }),
  ]);
  expect([listed, setup, gate, unlisted].map(({ exitCode }) => exitCode)).toEqual([0, 0, 1, 1]);
  expect(outside.requests.sort()).toEqual(["http://api.listed.test/listed", "http://index.test/setup"]);
  expect(unlisted.output).toContain("The sandbox blocked unlisted.test");
});

test("Node's own fetch goes through the proxy to a listed host, and straight to loopback", async () => {
  const [outside, local] = [await loopbackServer(), await loopbackServer()];
  const site = shellSite({
    settings: { hosts: ["listed.test"], ports: [local.port] },
    env: () => ({ HTTP_PROXY: outside.url }),
  });
  expect((await site.run(`${get("http://listed.test/a")}; ${get(local.url)}`)).output).toBe("reached\nreached\n");
  expect([outside.requests, local.requests]).toEqual([["http://listed.test/a"], ["/"]]);
});

test("npm installs from the registry that the user's settings name, without their token, and only in set-up", async () => {
  const site = shellSite();
  put(join(site.root, "package/package.json"), '{"name": "tiny", "version": "1.0.0"}');
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: site.root });
  const logins = [];
  const registry = await loopbackServer(({ url, headers }) => {
    logins.push(headers.authorization);
    const version = { name: "tiny", version: "1.0.0", dist: { tarball: `${registry.url}/tiny.tgz` } };
    return url === "/tiny.tgz"
      ? tarball
      : JSON.stringify({ "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } });
  });
  put(
    join(site.home, ".npmrc"),
    `registry=${registry.url}\n//127.0.0.1:${registry.port}/:_authToken=dummy\naudit=false\nupdate-notifier=false\n`,
  );
  put(join(site.worktree, "package.json"), '{"dependencies": {"tiny": "1"}}');

  expect(await site.run("npm install")).toMatchObject({ exitCode: 1, output: expect.stringContaining("ECONNREFUSED") });
  expect(await site.run("npm install", { network: "registries" })).toMatchObject({ exitCode: 0 });
  expect(textOf(join(site.worktree, "node_modules/tiny/package.json"))).toContain("1.0.0");
  expect(new Set(logins)).toEqual(new Set([undefined]));
});
