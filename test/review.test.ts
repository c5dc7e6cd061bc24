import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { checkoutState, MODEL, startCli } from "./support/cli.ts";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "./support/git.ts";
import {
  BASE_FILES,
  CENTS,
  CHANGED_FILES,
  featureRepo,
  finds,
  INJECTION,
  panelSteps,
  reviewProject,
} from "./support/review.ts";
import { inTurn, smallProject, todo, write } from "./support/small-project.ts";

const BOTH = { lens_correctness: finds(CENTS), lens_security: finds(INJECTION) };
const REFUSED = { fault: { status: 400 } };
const sent = (project, step) => project.server.calls.findLast((call) => call.step === step).text;

test("reviews the current branch, anchors its findings, and lists what no model saw", async () => {
  const change = { "yarn.lock": "LOCKED\n", "logo.png": new Uint8Array([0, 1, 2]), "app.min.js": "MINIFIED\n" };
  const project = await reviewProject(BOTH, { change, base: { "AGENTS.md": "Money is in cents." } });
  const { code, json } = await project.review("--json");
  expect([code, json.status, json.kind, json.id.slice(0, 2)]).toEqual([0, "completed", "review", "v-"]);
  expect(json.findings).toMatchObject([
    { path: "src/user.js", line: 2, severity: "high", message: INJECTION.message },
    { path: "src/pay.js", line: 2, severity: "medium" },
  ]);
  expect(json.files.map(({ path, reviewed, reason }) => [path, reviewed, reason])).toEqual([
    ["app.min.js", false, "minified"],
    ["logo.png", false, "binary"],
    ["src/pay.js", true, ""],
    ["src/user.js", true, ""],
    ["yarn.lock", false, "lockfile"],
  ]);
  expect(json.cost_usd).toBeCloseTo(project.server.bill(), 9);
  expect(project.steps().toSorted()).toEqual(Object.keys(panelSteps()).toSorted());
  for (const call of project.server.calls) expect(call.text).not.toMatch(/LOCKED|MINIFIED/);
  expect(sent(project, "lens_security")).toContain("Money is in cents.");
  expect(sent(project, "arbiter")).toContain(`+  ${INJECTION.quote}`);
  expect(sent(project, "arbiter")).not.toContain(CENTS.quote);
  expect(project.query("SELECT count(*) AS rows FROM journal")).toEqual([{ rows: 0 }]);
  expect(JSON.stringify(project.query("SELECT * FROM work_state, events"))).not.toContain("charge(cents)");
  expect((await project.run("show", json.id)).stdout).toMatch(/HIGH +src\/user\.js:2 +\(security\)/);
});

test("writes the diff to the cache once, and the other lenses read it at the same time", async () => {
  const long = Array.from({ length: 400 }, (_, index) => `export const value${index} = ${index};\n`).join("");
  const started = new Set();
  let bothStarted: () => void;
  const together = new Promise((resolve) => (bothStarted = resolve));
  const follower = async ({ step }) => {
    if (started.add(step).size === 2) bothStarted();
    await together;
    return submit();
  };
  const steps = { lens_correctness: [{ ...submit(), delayMs: 300 }], lens_security: follower, lens_coverage: follower };
  const project = await reviewProject(steps, { change: { "src/values.js": long } });
  expect((await project.review("--stance", "frugal")).code).toBe(0);
  const usage = (step) => project.server.calls.find((call) => call.step === step).usage;
  const written = usage("lens_correctness").cacheWrite;
  expect(written).toBeGreaterThan(3_000);
  for (const step of ["lens_security", "lens_coverage"])
    expect(usage(step)).toMatchObject({ cacheRead: written, cacheWrite: 0 });
  expect(project.steps()).not.toContain("arbiter");
  expect(project.server.calls[0].tools).toEqual(["submit"]);
});

test("reviews uncommitted work without touching the checkout, and lets lenses read the code around it", async () => {
  const repo = makeRepo({ ...BASE_FILES, ".gitignore": "ignored.js\n", "src/other.js": "SURROUNDING\n" });
  const reads = ["src/other.js", "src/new.js"].map((path) => tool("read", { path }));
  const project = await reviewProject(
    { lens_correctness: [...reads, submit({ findings: [CENTS] })] },
    { repo, sandbox: true },
  );
  writeFiles(repo, { "src/pay.js": CHANGED_FILES["src/pay.js"] });
  git(repo, "add", "src/pay.js");
  writeFiles(repo, { "src/new.js": "UNTRACKED\n", "src/user.js": null, "ignored.js": "x\n" });
  const state = () => [checkoutState(repo), git(repo, "count-objects")];
  const before = state();
  const { json } = await project.review("--json");
  expect(json.files.map(({ path, status }) => `${status} ${path}`)).toEqual([
    "added src/new.js",
    "modified src/pay.js",
    "deleted src/user.js",
  ]);
  expect(json.findings).toMatchObject([{ line: 2 }]);
  const results = project.server.calls.flatMap((call) => call.lastResults);
  expect(results).toEqual([expect.stringContaining("SURROUNDING"), expect.stringContaining("UNTRACKED")]);
  expect(state()).toEqual(before);
});

test("a lens lists, searches and follows links in a tree of which only what it reads is on disk", async () => {
  const repo = featureRepo({ base: { "lib/read.js": "READ\n", "lib/unread.js": "FOUND\n" } });
  const outside = tempDir();
  writeFiles(outside, { "private.txt": "PRIVATE\n" });
  symlinkSync("lib", join(repo, "inner"));
  symlinkSync(outside, join(repo, "outer"));
  commitFiles(repo, {});
  const reads = ["lib", "inner/read.js", "outer/private.txt", "absent.js"].map((path) => tool("read", { path }));
  const turns = [tool("list", { path: "lib" }), tool("search", { pattern: "FOUND" }), ...reads];
  let onDisk: string[];
  const project = await reviewProject(
    {
      lens_correctness({ turn }) {
        onDisk = readdirSync(join(project.env.HOME, ".local"), { recursive: true }).map((path) => basename(path));
        return turns[turn] ?? submit();
      },
    },
    { repo },
  );
  expect((await project.review()).code).toBe(0);
  expect(project.server.calls.flatMap((call) => call.lastResults)).toEqual(
    ["lib/read.js\nlib/unread.js", "unread.js:1:FOUND", "is a folder", "READ", "is outside", "does not exist"].map(
      (text) => expect.stringContaining(text),
    ),
  );
  expect(["read.js", "unread.js"].map((name) => onDisk.includes(name))).toEqual([true, false]);
});

test("reviews a saved diff outside any repository, as SARIF, and fails CI at the given severity", async () => {
  const repo = tempDir();
  const diff = `${git(featureRepo(), "format-patch", "-1", "--stdout")}\n`;
  writeFiles(repo, { "a.patch": `\uFEFF${diff.replaceAll("\n", "\r\n")}` });
  const project = await reviewProject(BOTH, { repo, sandbox: true });
  const { code, json } = await project.review("--diff", "a.patch", "--format", "sarif", "--fail-on", "high");
  expect(code).toBe(1);
  expect(json.runs[0].results[0]).toMatchObject({
    ...{ ruleId: "security", level: "error" },
    locations: [{ physicalLocation: { artifactLocation: { uri: "src/user.js" }, region: { startLine: 2 } } }],
  });
  expect(sent(project, "lens_description")).toContain("Charge in cents");
  const args = ["review", "--diff", "-", "--model", MODEL, "--format", "markdown"];
  const piped = await startCli(args, { cwd: repo, env: project.env, input: diff }).done;
  expect([piped.code, piped.stdout.split("\n")[0]]).toEqual([0, "### Tightship review: 2 findings (1 high, 1 medium)"]);
});

test("spends nothing on an empty diff, on text that is no diff, or on a wrong range", async () => {
  const project = await reviewProject();
  writeFiles(project.repo, { "empty.diff": "\n", "prose.diff": "Hello.\n" });
  const prose = await project.review("--diff", "prose.diff");
  expect([prose.code, prose.stderr]).toEqual([2, expect.stringContaining("not a unified diff")]);
  // What Windows PowerShell's `>` writes.
  writeFiles(project.repo, { "wide.diff": Buffer.from(`\uFEFF${git(project.repo, "diff", "main")}`, "utf16le") });
  const wide = await project.review("--diff", "wide.diff");
  expect([wide.code, wide.stderr]).toEqual([2, expect.stringMatching(/wide\.diff is not UTF-8.*--output/)]);
  expect(existsSync(project.root)).toBe(false);
  const empty = await project.run("review", "--diff", "empty.diff", "--json");
  expect([empty.code, empty.json]).toMatchObject([0, { findings: [], files: [], cost_usd: 0 }]);
  const range = await project.review("--", "--output=x..HEAD");
  expect([range.code, range.stderr]).toEqual([2, expect.stringContaining("is no commit here")]);
  expect(project.server.calls).toEqual([]);
});

test("halts before spending, with three ways on, when the estimate is over the cap", async () => {
  const project = await reviewProject();
  const { code, stderr } = await project.review("--cap", "0.001");
  expect([code, project.server.calls]).toEqual([3, []]);
  expect(stderr).toMatch(/Widen the cap[\s\S]*Change the stance[\s\S]*Split the work/);
});

test("masks a secret in every prompt, output and file, and gives no lens a way to read it", async () => {
  const token = `ghp_${"z9".repeat(18)}`;
  const echo = [submit({ findings: [{ ...CENTS, message: `Not ${token}.` }] })];
  const project = await reviewProject(
    { lens_security: echo },
    { change: { "src/key.js": `// a\nconst key = "${token}";\n` } },
  );
  const { json, stdout, stderr } = await project.review("--json");
  expect(json.findings[0]).toMatchObject({ path: "src/key.js", line: 2, severity: "high", lenses: ["secrets"] });
  const stored = JSON.stringify(
    ["work_state", "events", "jobs", "memos"].map((table) => project.query(`SELECT * FROM ${table}`)),
  );
  for (const text of [stdout, stderr, stored, ...project.server.calls.map((call) => call.text)])
    expect(text).not.toContain(token);
  for (const call of project.server.calls) expect(call.tools).toEqual(["submit"]);
});

test("names a lens that failed, never passes without it, and resumes with that lens alone", async () => {
  const project = await reviewProject({ lens_correctness: inTurn([REFUSED], [submit({ findings: [CENTS] })]) });
  const failed = await project.review("--format", "markdown");
  expect(failed.code).toBe(1);
  expect(failed.stdout).toMatch(
    /incomplete[\s\S]*Missing: correctness[\s\S]*`src\/pay\.js`: not seen by the correctness lens/,
  );
  const before = project.server.calls.length;
  const { code, json } = await project.run("resume", "--json");
  expect([code, json.findings.length, json.review.missing]).toEqual([0, 1, []]);
  expect(project.server.calls.slice(before).map(({ step }) => step)).toEqual(["lens_correctness"]);
});

test("repeats only the call in flight after kill -9", async () => {
  const project = await reviewProject({ ...BOTH, arbiter: inTurn([{ ...submit(), fault: "hang" }], [submit()]) });
  const { child, done } = project.start("review", "--model", MODEL);
  await vi.waitFor(() => expect(project.steps()).toContain("arbiter"), 60_000);
  child.kill("SIGKILL");
  await done;
  const { json } = await project.run("resume", "--json");
  expect([json.status, json.findings.length, project.steps().slice(4)]).toEqual([
    "completed",
    2,
    ["arbiter", "arbiter"],
  ]);
});

test("keeps a lens's word in sight when the arbiter dismisses it", async () => {
  const ruling = { number: 1, dismiss: true, severity: "low", message: "`id` is a number." };
  const project = await reviewProject({ lens_security: finds(INJECTION), arbiter: [submit({ findings: [ruling] })] });
  const { code, stdout } = await project.review("--fail-on", "low");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Dissent\n {2}src\/user\.js:2\n {4}security, high: Anyone.*\n {4}arbiter, dismissed: `id` is a number/,
  );
});

test("reviews a branch again for the price of its changed files, with a lens of the owner's", async () => {
  const project = await reviewProject({ ...BOTH, lens_money: [submit()] });
  project.configure({});
  writeFiles(project.root, { "lenses/money.md": "---\nglobs: **/pay.js\nclass: trivial\n---\nCheck the rounding." });
  await project.review();
  expect(sent(project, "lens_money")).toMatch(/amount \* 10[\s\S]*Check the rounding/);
  expect(sent(project, "lens_money")).not.toContain("SELECT");
  const before = project.server.calls.length;
  expect((await project.review("--json")).json).toMatchObject({ cost_usd: 0, findings: [{ line: 2 }, { line: 2 }] });
  writeFiles(project.repo, { "src/user.js": "export const user = (id) => db.bind(id);\n" });
  git(project.repo, "commit", "--quiet", "--all", "--message", "Bind the id");
  const { json } = await project.review("--json");
  expect([json.findings, json.review.resolved]).toMatchObject([[{ path: "src/pay.js" }], [{ path: "src/user.js" }]]);
  for (const call of project.server.calls.slice(before)) expect(call.text).not.toContain(CENTS.quote);
});

test("splits a diff that is over the model's window, and shows each line to correctness and security", async () => {
  const lines = Array.from({ length: 1_500 }, (_, index) => `const line${index} = compute(${index});`);
  const project = await reviewProject(
    {
      lens_correctness: (call) =>
        submit({
          findings: call.text.includes(lines[1_400]) ? [{ ...CENTS, path: "big.js", quote: lines[1_400] }] : [],
        }),
    },
    {
      change: { "big.js": `${lines.join("\n")}\n` },
      contextWindow: 16_000,
      config: ({ env }) => ({ providers: { local: { base_url: env.OPENAI_BASE_URL, context_window: 16_000 } } }),
    },
  );
  const { json } = await project.run("review", "--json", "--model", "local/small");
  expect([json.status, json.findings]).toMatchObject(["completed", [{ path: "big.js", line: 1_401 }]]);
  for (const step of ["lens_correctness", "lens_security"]) {
    const texts = project.server.calls.filter((call) => call.step === step).map(({ text }) => text);
    expect(texts.length).toBeGreaterThan(1);
    expect(texts.join("").match(/\+const line\d+/g)).toHaveLength(lines.length);
  }
});

test("under quality a high-risk todo goes to the panel, and is not delivered with a lens missing or a high finding", async () => {
  const finding = { path: "greeting.txt", quote: "hello world", severity: "high", message: "Too familiar." };
  const project = await smallProject(
    panelSteps({
      planner_draft: [submit({ todos: [todo({ risk: "high" })] })],
      developer_revision: [write("greeting.txt", "good day, world\n"), submit()],
      lens_security: inTurn([REFUSED], [submit({ findings: [finding] })], [submit()]),
    }),
  );
  const failed = await project.do("Greet", "--stance", "quality");
  expect(failed.json).toMatchObject({ commit: null, reason: expect.stringContaining("The security lens is missing") });
  const { json } = await project.run("resume", "--json");
  expect(git(project.repo, "show", `${json.commit}:greeting.txt`)).toBe("good day, world");
  expect(project.steps().filter((step) => /lens_corr|arbiter|review|revision|qa/.test(step))).toEqual([
    ...["lens_correctness", "arbiter", "developer_revision", "lens_correctness", "qa_validation"],
  ]);
  expect(sent(project, "developer_revision")).toContain("Too familiar.");
  expect(sent(project, "lens_correctness")).toMatch(/It greets the world[\s\S]*Too familiar/);
});
