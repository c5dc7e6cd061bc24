import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { git, tempDir } from "./git.ts";
import { gitData } from "./github-git.ts";

/** GitHub's limits. A test may lower one of its own server's `limits`. */
const LIMITS = {
  ...{ body: 65_536, title: 256, perPage: 100 },
  ...{ diffFiles: 300, diffLines: 20_000, listedFiles: 3_000, treeEntries: 100_000 },
};

/** Who each token is. An app may not ask for `/user`, and anyone who may write may edit anyone's comment. */
const USERS = {
  "owner-token": { login: "owner", type: "User", writes: true },
  "actions-token": { login: "github-actions[bot]", type: "Bot", writes: true },
  "fork-token": { login: "github-actions[bot]", type: "Bot", writes: false },
  "reader-token": { login: "reader", type: "User", writes: false },
};

/**
 * GitHub for the private repository acme/app, whose git data is the repository at `repo`. `enterprise` puts the API
 * where GitHub Enterprise Server has it.
 * Each of `faults` answers the next request that matches: `{ when: /POST .*comments/, status, headers, message }`.
 * With `after: true` the request is carried out first, as when the answer is lost. `cut: true` drops the connection
 * half way through the real answer. The request for a diff ends in `.diff`.
 */
export async function startGitHub({ repo, enterprise = false } = {}) {
  const limits = { ...LIMITS };
  const state = { issues: [], comments: [], requests: [], faults: [], limits, remaining: 5_000, resetAt: 0 };
  const data = gitData(repo);
  const web = "https://github.example/acme/app";
  let ids = 1_000;
  const refuse = (c, status, message, errors) =>
    c.json({ message, errors, documentation_url: "https://docs.github.com/rest", status: String(status) }, status);
  const invalid = (c, error) => refuse(c, 422, "Validation Failed", [{ code: "custom", ...error }]);
  const issueOf = (c) => state.issues.find(({ number }) => number === Number(c.req.param("number")));
  const wantsDiff = (c) => c.req.header("accept")?.includes("diff");

  function addIssue(fields, user = USERS["owner-token"]) {
    const number = state.issues.length + 1;
    const html_url = `${web}/${fields.head ? "pull" : "issues"}/${number}`;
    state.issues.push({ id: ++ids, number, title: "A change", body: null, state: "open", user, html_url, ...fields });
    return state.issues.at(-1);
  }
  function addComment(number, login, body) {
    const id = ++ids;
    state.comments.push({ id, number, user: { login }, body, html_url: `${web}/pull/${number}#issuecomment-${id}` });
    return state.comments.at(-1);
  }
  function page(c, items) {
    const size = Math.min(Number(c.req.query("per_page") ?? 30), limits.perPage);
    const number = Number(c.req.query("page") ?? 1);
    const next = new URL(c.req.url);
    next.searchParams.set("page", String(number + 1));
    if (number * size < items.length) c.header("link", `<${next}>; rel="next"`);
    return c.json(items.slice((number - 1) * size, number * size));
  }
  const commentsOn = (issue) => state.comments.filter(({ number }) => number === issue.number);
  const end = (ref) => ({ ref, sha: data.shaOf(ref) });
  const asPull = (pull) => ({
    ...{ ...pull, base: end(pull.base), head: end(pull.head) },
    changed_files: data.diffOf(pull, "--name-only", "-z").split("\0").length - 1,
  });
  const asIssue = ({ head, base: _, ...issue }) => ({
    ...{ ...issue, comments: commentsOn(issue).length },
    ...(head && { pull_request: {} }),
  });

  /** Why GitHub would not carry out this write, if it would not. */
  async function checkWrite(c, user) {
    c.header("x-accepted-github-permissions", "issues=write; pull_requests=write");
    const kind = user.type === "Bot" ? "integration" : "personal access token";
    if (!user.writes) return refuse(c, 403, `Resource not accessible by ${kind}`);
    if (c.req.method === "DELETE") return;
    const sent = await c.req.json();
    const needed = c.req.path.includes("/comments") ? "body" : c.req.method === "POST" && "title";
    if (needed && !sent[needed]?.trim()) return invalid(c, { field: needed, code: "missing_field" });
    const field = ["body", "title"].find((name) => sent[name]?.length > limits[name]);
    if (field) return invalid(c, { field, message: `${field} is too long (maximum is ${limits[field]} characters)` });
  }

  // The names of owners and repositories have no letter case.
  const getPath = ({ url }) => new URL(url).pathname.replace(/\/repos\/acme\/app/i, "/repos/acme/app");
  const app = new Hono({ getPath });
  app.notFound((c) => refuse(c, 404, "Not Found"));
  app.all("/acme/app.git/*", (c) => {
    const [, token] = atob(c.req.header("authorization")?.slice("Basic ".length) ?? "").split(":");
    if (!USERS[token]) return c.body(null, 401, { "www-authenticate": 'Basic realm="GitHub"' });
    return USERS[token].writes ? data.receivePack(c) : c.text("Write access to repository not granted.", 403);
  });
  if (enterprise) app.use((c, next) => (c.req.path.startsWith("/api/") ? next() : c.html("<title>Sign in</title>")));
  app.use(async (c, next) => {
    const line = `${c.req.method} ${c.req.path}${wantsDiff(c) ? ".diff" : ""}`;
    state.requests.push(line);
    const token = c.req.header("authorization")?.replace(/^(token|bearer) /i, "");
    c.set("user", USERS[token]);
    if (!c.req.header("user-agent")) return refuse(c, 403, "Request forbidden by administrative rules.");
    if (token && !USERS[token]) return refuse(c, 401, "Bad credentials");
    if (!token) return refuse(c, 404, "Not Found");
    // GraphQL has a rate limit of its own.
    if (c.req.path.endsWith("/graphql")) return next();
    if (state.remaining === 0 && Date.now() >= state.resetAt) state.remaining = 5_000;
    c.header("x-ratelimit-remaining", String(Math.max(state.remaining - 1, 0)));
    c.header("x-ratelimit-reset", String(Math.ceil((state.resetAt || Date.now() + 3_600_000) / 1000)));
    if (state.remaining === 0) return refuse(c, 403, "API rate limit exceeded for user ID 1.");
    state.remaining--;
    const refusal = c.req.method !== "GET" && (await checkWrite(c, USERS[token]));
    if (refusal) return refusal;
    const index = state.faults.findIndex(({ when }) => when.test(line));
    const [fault] = index < 0 ? [] : state.faults.splice(index, 1);
    if (!fault?.status || fault.after) await next();
    await fault?.meanwhile?.();
    if (fault?.status) c.res = Response.json({ message: fault.message ?? "Server Error", errors: fault.errors }, fault);
    if (fault?.cut) await cutShort(c);
  });
  app.post(enterprise ? "/api/graphql" : "/graphql", (c) =>
    c.json({ data: { viewer: { login: c.get("user").login } } }),
  );
  const api = app.basePath(enterprise ? "/api/v3" : "/");
  api.get("/user", (c) =>
    c.get("user").type === "Bot" ? refuse(c, 403, "Resource not accessible by integration") : c.json(c.get("user")),
  );

  const routes = api.basePath("/repos/acme/app");
  routes.get("/", (c) => {
    // An app is told of no permission, whatever it has.
    const permissions = { push: c.get("user").writes && c.get("user").type === "User" };
    return c.json({ full_name: "acme/app", default_branch: "main", clone_url: `${url}/acme/app.git`, permissions });
  });
  routes.get("/branches/:name", (c) =>
    data.shaOf(c.req.param("name")) ? c.json({ name: c.req.param("name") }) : refuse(c, 404, "Branch not found"),
  );
  routes.on(["PATCH", "DELETE"], "/issues/comments/:id", async (c) => {
    const index = state.comments.findIndex(({ id }) => id === Number(c.req.param("id")));
    if (index < 0) return c.notFound();
    if (c.req.method === "PATCH") return c.json(Object.assign(state.comments[index], await c.req.json()));
    state.comments.splice(index, 1);
    return c.body(null, 204);
  });
  routes.use("/:kind{(?:issues|pulls)}/:number{[0-9]+}/*", (c, next) =>
    issueOf(c) && (c.req.param("kind") === "issues" || issueOf(c).head) ? next() : c.notFound(),
  );
  routes.get("/issues/:number/comments", (c) => page(c, commentsOn(issueOf(c))));
  routes.post("/issues/:number/comments", async (c) =>
    c.json(addComment(issueOf(c).number, c.get("user").login, (await c.req.json()).body), 201),
  );
  routes.get("/issues", (c) => {
    const wanted = state.issues.filter((issue) => ["all", issue.state].includes(c.req.query("state") ?? "open"));
    return page(c, wanted.map(asIssue).reverse());
  });
  routes.post("/issues", async (c) => c.json(addIssue(await c.req.json(), c.get("user")), 201));
  routes.get("/issues/:number", (c) => c.json(asIssue(issueOf(c))));
  routes.patch("/issues/:number", async (c) => c.json(asIssue(Object.assign(issueOf(c), await c.req.json()))));

  routes.get("/pulls", (c) =>
    page(c, state.issues.filter(({ head }) => `acme:${head}` === c.req.query("head")).map(asPull)),
  );
  routes.post("/pulls", async (c) => {
    const pull = await c.req.json();
    const field = ["head", "base"].find((name) => !data.shaOf(pull[name]));
    if (field) return invalid(c, { field, code: "invalid" });
    if (state.issues.some((other) => other.head === pull.head && other.state === "open"))
      return invalid(c, { message: `A pull request already exists for acme:${pull.head}.` });
    if (!data.isAhead(pull)) return invalid(c, { message: `No commits between ${pull.base} and ${pull.head}` });
    return c.json(asPull(addIssue(pull, c.get("user"))), 201);
  });
  routes.patch("/pulls/:number", async (c) => c.json(asPull(Object.assign(issueOf(c), await c.req.json()))));
  routes.get("/pulls/:number", (c) => {
    const pull = asPull(issueOf(c));
    if (!wantsDiff(c)) return c.json(pull);
    const diff = data.diffOf(issueOf(c));
    const over =
      (pull.changed_files > limits.diffFiles && `files (${limits.diffFiles})`) ||
      (diff.split("\n").length > limits.diffLines && `lines (${limits.diffLines})`);
    const errors = [{ resource: "PullRequest", field: "diff", code: "too_large" }];
    if (over) return refuse(c, 406, `Sorry, the diff exceeded the maximum number of ${over}`, errors);
    return c.body(diff, 200, { "content-type": "application/vnd.github.v3.diff; charset=utf-8" });
  });
  routes.get("/pulls/:number/files", (c) =>
    page(c, data.filesOf(issueOf(c), limits.diffLines).slice(0, limits.listedFiles)),
  );
  routes.get("/git/trees/:sha", (c) => {
    const tree = data.entries("-r", "-t", c.req.param("sha"));
    return c.json({ tree: tree.slice(0, limits.treeEntries), truncated: tree.length > limits.treeEntries });
  });
  routes.get("/contents/:path{.+}", (c) => {
    const at = (path) => data.entries(c.req.query("ref") ?? "main", "--", path);
    const [entry] = at(c.req.param("path"));
    if (!entry) return c.notFound();
    if (entry.type === "blob")
      return c.json({ type: "file", encoding: "base64", content: data.blob(entry.sha).toString("base64") });
    return c.json(at(`${entry.path}/`).map(({ type, path }) => ({ type: type === "tree" ? "dir" : "file", path })));
  });

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    url,
    env: { GITHUB_API_URL: enterprise ? `${url}/api/v3` : url, GITHUB_REPOSITORY: "acme/app", GH_TOKEN: "owner-token" },
    addIssue,
    /** `base` and `head` are branches of `repo`, so a commit there is a push. */
    addPull: (fields) => addIssue({ base: "main", ...fields }),
    addComment,
  });
}

/** GitHub with a copy of `repo` as its `remote`, so that what is pushed to it shows. */
export async function startGitHubWithRemote(repo) {
  const remote = tempDir();
  git(remote, "clone", "--quiet", "--bare", repo, ".");
  return Object.assign(await startGitHub({ repo: remote }), { remote });
}

async function cutShort(c) {
  const body = Buffer.from(await c.res.clone().arrayBuffer());
  const head = `HTTP/1.1 ${c.res.status} OK\r\ncontent-type: ${c.res.headers.get("content-type")}\r\ncontent-length: ${body.length}\r\n\r\n`;
  const { socket } = c.env.incoming;
  await once(socket.end(Buffer.concat([Buffer.from(head), body.subarray(0, body.length >> 1)])), "close");
}
