import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { git, tempDir } from "./git.ts";
import { startGitHub } from "./github-server.ts";

/** The loopback GitHub, with a remote of its own that takes pushes over HTTP, and the routes that open pull requests. */
export async function startGitHubWithRemote(repo) {
  const remote = tempDir();
  git(remote, "clone", "--quiet", "--bare", repo, ".");
  const github = await startGitHub({ repo: remote });
  const has = (branch) => git(remote, "branch", "--list", branch) !== "";
  const asPull = (pull) => ({ ...pull, head: { ref: pull.head, sha: git(remote, "rev-parse", pull.head) } });
  const forward = async (c, path = c.req.path) => {
    const { method } = c.req;
    const body = method === "GET" ? undefined : await c.req.text();
    const headers = Object.entries(c.req.header()).filter(([name]) =>
      /^(auth|user-agent|accept$|content-type)/.test(name),
    );
    const answer = await fetch(`${github.url}${path}${new URL(c.req.url).search}`, { method, headers, body });
    return new Response(answer.body, answer);
  };

  const app = new Hono();
  app.all("/acme/app.git/*", async (c) => {
    const [, token] = atob(c.req.header("authorization")?.slice("Basic ".length) ?? "").split(":");
    if (!token) return c.body(null, 401, { "www-authenticate": 'Basic realm="GitHub"' });
    if (token === "reader-token") return c.text("Write access to repository not granted.", 403);
    const advertising = c.req.method === "GET";
    const args = ["receive-pack", "--stateless-rpc", ...(advertising ? ["--advertise-refs"] : []), remote];
    const { stdout } = spawnSync("git", args, {
      input: Buffer.from(await c.req.arrayBuffer()),
      env: { PATH: process.env.PATH },
    });
    const body = Buffer.concat([Buffer.from(advertising ? "001f# service=git-receive-pack\n0000" : ""), stdout]);
    return c.body(body, 200, {
      "content-type": `application/x-git-receive-pack-${advertising ? "advertisement" : "result"}`,
    });
  });
  const routes = app.basePath("/repos/acme/app");
  routes.get("/", async (c) => {
    const answer = await forward(c);
    return answer.ok ? c.json({ ...(await answer.json()), clone_url: `${url}/acme/app.git` }) : answer;
  });
  routes.get("/branches/:name", (c) =>
    has(c.req.param("name")) ? c.json({}) : c.json({ message: "Branch not found" }, 404),
  );
  routes.get("/pulls", (c) =>
    c.json(github.issues.filter(({ head }) => `acme:${head}` === c.req.query("head")).map(asPull)),
  );
  routes.post("/pulls", async (c) => {
    const { head, base } = JSON.parse(await c.req.text());
    const twin = github.issues.some((pull) => pull.head === head && pull.state === "open");
    return twin || !has(head) || !has(base)
      ? c.json({ message: "Validation Failed" }, 422)
      : forward(c, "/repos/acme/app/issues");
  });
  routes.patch("/pulls/:number", (c) => forward(c, c.req.path.replace("pulls", "issues")));
  app.all("*", (c) => forward(c));

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(github, { remote, env: { ...github.env, GITHUB_API_URL: url } });
}
