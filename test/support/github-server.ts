import { execFileSync } from "node:child_process";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { git } from "./git.ts";

/** GitHub's documented limits. */
const LIMITS = { body: 65_536, title: 256, perPage: 100, diffFiles: 300, diffLines: 20_000, listedFiles: 3_000 };
const STATUSES = { A: "added", D: "removed", R: "renamed" };

/** Who each token is. An app may not ask for `/user`, and anyone who may write may edit anyone's comment. */
const USERS = {
  "owner-token": { login: "owner", type: "User", writes: true },
  "actions-token": { login: "github-actions[bot]", type: "Bot", writes: true },
  "reader-token": { login: "reader", type: "User", writes: false },
};

/**
 * GitHub's REST API for the private repository acme/app, whose git data is the repository at `repo`.
 * Each of `faults` answers the next request that matches: `{ when: /POST .*comments/, status, headers, message }`.
 * With `after: true` the request is carried out first, as when the answer is lost.
 */
export async function startGitHub({ repo } = {}) {
  const state = { issues: [], comments: [], requests: [], faults: [], remaining: 5_000, resetAt: 0 };
  const web = "https://github.example/acme/app";
  let ids = 1_000;
  const refuse = (c, status, message, more = {}) =>
    c.json({ message, ...more, documentation_url: "https://docs.github.com/rest" }, status);
  const issueOf = (c) => state.issues.find(({ number }) => number === Number(c.req.param("number")));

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
    const size = Math.min(Number(c.req.query("per_page") ?? 30), LIMITS.perPage);
    const number = Number(c.req.query("page") ?? 1);
    const next = new URL(c.req.url);
    next.searchParams.set("page", String(number + 1));
    if (number * size < items.length) c.header("link", `<${next}>; rel="next"`);
    return c.json(items.slice((number - 1) * size, number * size));
  }
  const raw = (...args) =>
    execFileSync("git", args, { cwd: repo, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
  const diffOf = (pull, ...flags) => raw("diff", "-M", ...flags, `${pull.base}...${pull.head}`, "--");
  const end = (ref) => ({ ref, sha: git(repo, "rev-parse", ref), repo: { html_url: web } });
  const asPull = (pull) => ({
    ...pull,
    base: end(pull.base),
    head: end(pull.head),
    changed_files: diffOf(pull, "--name-only", "-z").split("\0").length - 1,
  });
  const asIssue = ({ head, base: _, ...issue }) => ({ ...issue, ...(head && { pull_request: {} }) });

  const app = new Hono();
  app.use(async (c, next) => {
    const line = `${c.req.method} ${c.req.path}`;
    state.requests.push(line);
    const token = c.req.header("authorization")?.replace(/^(token|bearer) /i, "");
    c.set("user", USERS[token]);
    if (!c.req.header("user-agent")) return refuse(c, 403, "Request forbidden by administrative rules.");
    if (token && !USERS[token]) return refuse(c, 401, "Bad credentials");
    if (!token) return refuse(c, 404, "Not Found");
    if (state.remaining === 0 && Date.now() >= state.resetAt) state.remaining = 5_000;
    c.header("x-ratelimit-remaining", String(Math.max(state.remaining - 1, 0)));
    c.header("x-ratelimit-reset", String(Math.ceil((state.resetAt || Date.now() + 3_600_000) / 1000)));
    if (state.remaining === 0) return refuse(c, 403, "API rate limit exceeded for user ID 1.");
    state.remaining--;
    if (c.req.method !== "GET" && c.req.path !== "/graphql") {
      c.header("x-accepted-github-permissions", "issues=write; pull_requests=write");
      if (!USERS[token].writes) return refuse(c, 403, "Resource not accessible by personal access token");
      const sent = c.req.method === "DELETE" ? {} : await c.req.json();
      const field = ["body", "title"].find((name) => sent[name]?.length > LIMITS[name]);
      const message = `${field} is too long (maximum is ${LIMITS[field]} characters)`;
      if (field) return refuse(c, 422, "Validation Failed", { errors: [{ field, code: "custom", message }] });
    }
    const index = state.faults.findIndex(({ when }) => when.test(line));
    const [fault] = index < 0 ? [] : state.faults.splice(index, 1);
    if (!fault || fault.after) await next();
    await fault?.meanwhile?.();
    if (fault?.status) c.res = Response.json({ message: fault.message ?? "Server Error" }, fault);
  });
  app.get("/user", (c) =>
    c.get("user").type === "Bot" ? refuse(c, 403, "Resource not accessible by integration") : c.json(c.get("user")),
  );
  app.post("/graphql", (c) => c.json({ data: { viewer: { login: c.get("user").login } } }));

  const routes = app.basePath("/repos/acme/app");
  routes.get("/", (c) => c.json({ full_name: "acme/app", default_branch: "main", html_url: web }));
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
  routes.get("/issues/:number/comments", (c) =>
    page(
      c,
      state.comments.filter(({ number }) => number === issueOf(c).number),
    ),
  );
  routes.post("/issues/:number/comments", async (c) =>
    c.json(addComment(issueOf(c).number, c.get("user").login, (await c.req.json()).body), 201),
  );
  routes.get("/issues", (c) => page(c, state.issues.map(asIssue).reverse()));
  routes.post("/issues", async (c) => c.json(addIssue(await c.req.json(), c.get("user")), 201));
  routes.get("/issues/:number", (c) => c.json(asIssue(issueOf(c))));
  routes.patch("/issues/:number", async (c) => c.json(asIssue(Object.assign(issueOf(c), await c.req.json()))));
  routes.get("/pulls/:number", (c) => {
    const pull = asPull(issueOf(c));
    if (!c.req.header("accept")?.includes("diff")) return c.json(pull);
    const diff = diffOf(issueOf(c));
    const over =
      (pull.changed_files > LIMITS.diffFiles && `files (${LIMITS.diffFiles})`) ||
      (diff.split("\n").length > LIMITS.diffLines && `lines (${LIMITS.diffLines})`);
    const errors = [{ resource: "PullRequest", field: "diff", code: "too_large" }];
    if (over) return refuse(c, 406, `Sorry, the diff exceeded the maximum number of ${over}`, { errors });
    return c.body(diff, 200, { "content-type": "application/vnd.github.v3.diff; charset=utf-8" });
  });
  routes.get("/pulls/:number/files", (c) => {
    const names = diffOf(issueOf(c), "--name-status", "-z").split("\0");
    const files = diffOf(issueOf(c))
      .split(/^(?=diff --git )/m)
      .map((text) => {
        const [letter] = names.shift();
        const previous_filename = letter === "R" ? names.shift() : undefined;
        const lines = text.includes("\n@@") ? text.slice(text.indexOf("\n@@") + 1, -1).split("\n") : [];
        const [additions, deletions] = ["+", "-"].map((sign) => lines.filter((line) => line[0] === sign).length);
        // A binary file has no patch, and neither has a very long one.
        const patch = lines.length > 0 && lines.length <= LIMITS.diffLines ? lines.join("\n") : undefined;
        const status = STATUSES[letter] ?? "modified";
        return { filename: names.shift(), previous_filename, status, additions, deletions, patch };
      });
    return page(c, files.slice(0, LIMITS.listedFiles));
  });
  routes.get("/git/trees/:sha", (c) => {
    const entries = raw("ls-tree", "-r", "-z", c.req.param("sha")).split("\0").slice(0, -1);
    const tree = entries.map((entry) => {
      const [mode, type, sha] = entry.split(/[ \t]/);
      return { mode, type, sha, path: entry.slice(entry.indexOf("\t") + 1) };
    });
    return c.json({ tree, truncated: false });
  });
  routes.get("/contents/:path{.+}", (c) => {
    const [entry] = raw("ls-tree", "-z", c.req.query("ref") ?? "main", "--", c.req.param("path")).split("\0");
    const content = entry && Buffer.from(raw("cat-file", "blob", entry.split(/[ \t]/)[2])).toString("base64");
    return entry ? c.json({ type: "file", encoding: "base64", content }) : c.notFound();
  });
  app.notFound((c) => refuse(c, 404, "Not Found"));

  const server = await new Promise((resolve) => {
    const started = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false }, () =>
      resolve(started),
    );
  });
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    url,
    env: { GITHUB_API_URL: url, GITHUB_REPOSITORY: "acme/app", GH_TOKEN: "owner-token" },
    addIssue,
    /** `base` and `head` are branches of `repo`, so a commit there is a push. */
    addPull: (fields) => addIssue({ base: "main", ...fields }),
    addComment,
  });
}
