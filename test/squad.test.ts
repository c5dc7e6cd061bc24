import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { checkoutState, deliveredBranches, MODEL, scratchEnv, startCli } from "./support/cli.ts";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "./support/git.ts";
import { SMALL_FILES, write } from "./support/small-project.ts";
import { byRound, isSignOff, PROMPT, profileFile, roundOf, squadProject, writeAll } from "./support/squad.ts";

const COUNTER = {
  ".npmrc": "offline=true\nupdate-notifier=false\n",
  "package.json": JSON.stringify({ name: "count", type: "module", scripts: { test: "node --test" } }),
  "count.js": 'console.log(process.argv[2].split(" ").length);\n',
  "count.test.js": `import assert from "node:assert";
import { execFileSync } from "node:child_process";
import test from "node:test";
const count = (text) => execFileSync(process.execPath, ["count.js", text], { encoding: "utf8" }).trim();
test("counts words", () => assert.equal(count("a b c"), "3"));
test("ignores extra spaces", () => assert.equal(count(" a  b "), "2"));
`,
};
const revise = (fields = {}) => submit({ outcome: "revise", ...fields });

test("builds a working CLI in an empty folder, and survives a kill in round 2 without repeating paid work", async () => {
  let hang = true;
  const fix = tool("edit", { path: "count.js", old: 'split(" ")', new: 'split(" ").filter(Boolean)' });
  const engineer = byRound([writeAll(COUNTER), submit()], [fix, submit({ commit_message: "Count words" })]);
  const project = await squadProject(
    {
      squad_pm: byRound([revise({ decisions: ["Words are split on spaces."] })], [submit()]),
      squad_engineer: (call) => (hang && roundOf(call) === 2 && call.turn === 1 ? { fault: "hang" } : engineer(call)),
    },
    { files: { "prompt.txt": "\uFEFFBuild a word counter.\r\nIt is a Node CLI.\r\n" } },
  );
  const { repo, server } = project;
  const first = project.start("squad", "--project", repo, "--model", MODEL);
  await vi.waitUntil(
    () => server.calls.some((call) => call.step === "squad_engineer" && roundOf(call) === 2 && call.turn === 1),
    60_000,
  );
  first.child.kill("SIGKILL");
  await first.done;
  expect(existsSync(join(repo, "count.js"))).toBe(false);
  const paid = server.calls.length;

  hang = false;
  const { code, json } = await project.run("resume", "--json");
  expect(code).toBe(0);
  expect(json).toMatchObject({
    status: "completed",
    kind: "squad",
    merged: true,
    commit: git(repo, "rev-parse", "HEAD"),
  });
  expect(json.id).toMatch(/^q-/);
  expect(project.turns()).toEqual(["1 pm", "1 engineer", "1 architect", "2 pm", "2 engineer", "2 architect", "2 pm!"]);
  expect(server.calls.slice(paid).map(({ step, turn }) => `${step} ${turn}`)).toEqual([
    "squad_engineer 1",
    "squad_architect 0",
    "squad_pm 0",
  ]);
  expect(server.calls.every(({ work }) => work === json.id)).toBe(true);

  const second = project.turnsOf("engineer")[1].text;
  expect(second).toContain("## The prompt\nBuild a word counter.\nIt is a Node CLI.");
  expect(second).toContain("D1 (pm): Words are split on spaces.");
  expect(second).toContain("ignores extra spaces");

  const run = (...args) => execFileSync(args[0], args.slice(1), { cwd: repo, env: project.env, encoding: "utf8" });
  expect(run("node", "count.js", " one  two ")).toBe("2\n");
  expect(run("npm", "test")).toMatch(/pass 2/);
  expect(git(repo, "status", "--porcelain")).toBe("");
  expect(git(repo, "log", "--format=%s")).toBe("Count words\nAdd the squad's prompt");
});

test("on a repository it delivers a branch, leaves the checkout alone, and keeps the tests that were there", async () => {
  const repo = makeRepo({ ...SMALL_FILES, "prompt.txt": PROMPT });
  const project = await squadProject(
    {
      squad_engineer: byRound(
        [writeAll({ "greeting.txt": "bug\n", "test/check.sh": "true\n" }), submit()],
        [writeAll({ ...SMALL_FILES, "greeting.txt": "hello world\n" }), submit()],
      ),
    },
    { repo, files: { "notes.md": "mine" } },
  );
  const before = checkoutState(repo);
  const { json } = await project.squad();
  expect(json).toMatchObject({ status: "completed", merged: false, squad: { round: 2 } });
  expect(project.turnsOf("pm")[1].text).toMatch(/the changes to judge[\s\S]*-! grep -n bug/);
  expect(project.turnsOf("engineer")[1].text).toContain("The test guard refuses the change to test/check.sh");
  expect(deliveredBranches(repo)).toEqual([json.branch]);
  expect(git(repo, "diff", "--name-only", "main", json.branch)).toBe("greeting.txt");
  expect(checkoutState(repo)).toEqual(before);
});

test("a gate that cannot run stops it with nothing spent, and a resume starts from the owner's fix", async () => {
  const repo = makeRepo({ "prompt.txt": PROMPT });
  const project = await squadProject({ squad_engineer: [write("greeting.txt", "hello\n"), submit()] }, { repo });
  const { code, json } = await project.squad("--gate", "./check");
  expect([code, json.cause, project.server.calls.length]).toEqual([2, "setup", 0]);
  writeFileSync(join(repo, "check"), "#!/bin/sh\n", { mode: 0o755 });
  const base = commitFiles(repo, {});
  expect((await project.run("resume", "--json")).json).toMatchObject({ status: "completed", base });
});

test("a new folder inside another repository gets its own repository and workspace", async () => {
  const outer = makeRepo(SMALL_FILES);
  const folder = join(outer, "projects", "né w");
  const project = await squadProject({}, { repo: folder, files: profileFile(["engineer"]) });
  const args = ["squad", "--project", "projects/né w", "--json", "--model", MODEL];
  const { json } = await startCli(args, { cwd: outer, env: project.env }).done;
  expect(json).toMatchObject({ status: "completed", repository: folder, merged: true });
  expect(git(folder, "status", "--porcelain")).toBe("");
  expect(git(folder, "ls-files").split("\n")).toEqual(["Makefile", "greeting.txt", "prompt.txt", "test/check.sh"]);
  expect(deliveredBranches(outer)).toEqual([]);
  expect(existsSync(join(outer, "teams_generated"))).toBe(false);
});

test("a folder whose squad was cancelled is still empty to the next, which takes the new prompt", async () => {
  const project = await squadProject({}, { files: { ".env": "SECRET=1\n", ...profileFile(["engineer"]) } });
  await project.run("cancel", (await project.squad("--cap", "0")).json.id);
  writeFiles(project.repo, { "prompt.txt": "Build another greeter." });
  const { json } = await project.squad("--gate", "sh test/check.sh");
  expect(json).toMatchObject({ status: "completed", merged: true, task: "Build another greeter." });
  expect(project.turnsOf("engineer")[0].text).toContain("These must pass: `sh test/check.sh`");
  expect(git(project.repo, "ls-files")).not.toContain(".env");
});

test("when rounds run out the work is kept, and resume adds more", async () => {
  const finding = { path: "greeting.txt", quote: "hello", severity: "high", message: "It greets nobody." };
  const project = await squadProject({
    squad_engineer: byRound([writeAll(SMALL_FILES), submit()], [write("greeting.txt", "hello world\n"), submit()]),
    squad_architect: byRound([submit({ findings: [finding] })], [submit()]),
  });
  const stopped = await project.squad("--rounds", "1");
  const { id } = stopped.json;
  expect(stopped.code).toBe(1);
  expect(stopped.json).toMatchObject({ status: "blocked", cause: "round_limit", commit: null, branch: null });
  expect(stopped.json.next).toBe(`tightship resume ${id} --rounds N`);
  expect(readdirSync(project.repo).sort()).toEqual([".git", "prompt.txt", "teams_generated"]);
  expect((await project.run("show", id, "--diff")).stdout).toContain("+hello");

  const { code, stdout } = await project.run("resume", id, "--rounds", "4");
  expect(code).toBe(0);
  expect(stdout).toMatch(/Built in 2 of 5 rounds[\s\S]*Tokens +about/);
  expect(project.turnsOf("engineer")[1].text).toContain(
    "F1 (architect): high, greeting.txt at `hello`: It greets nobody.",
  );
  expect(readFileSync(join(project.repo, "greeting.txt"), "utf8")).toBe("hello world\n");
});

test("a squad that stops says where its commands run, and that an edited prompt is not read again", async () => {
  const project = await squadProject({ squad_engineer: [submit()] }, { files: profileFile(["engineer"]) });
  const { id } = (await project.squad("--rounds", "1")).json;
  writeFiles(project.repo, { "prompt.txt": "Build something else." });
  const { stdout } = await project.run("resume", id);
  expect(stdout).toMatch(/prompt\.txt has changed[\s\S]*run the next commands there/);
  expect(project.server.calls.at(-1).text).toContain(PROMPT);
});

test("a question waits for the owner's reply, which every later turn is told", async () => {
  const project = await squadProject({
    squad_pm: (call) =>
      call.text.includes("Owner: French") ? submit() : submit({ outcome: "block", summary: "Which language?" }),
  });
  const { json } = await project.squad();
  expect(json).toMatchObject({ status: "blocked", cause: "question", reason: "Which language?" });
  expect((await project.run("reply", json.id, "French", "--json")).json.status).toBe("completed");
  expect(project.turnsOf("engineer")[0].text).toContain("Asked: Which language?\n  Owner: French");
});

test("a profile's settings reach its agents, and file operations are checked on the diff", async () => {
  const agents = [
    { type: "pm", config: { focus: "smallest release", progress_tracking: true } },
    { type: "engineer", config: { languages: ["shell"], frameworks: "make", file_operations: ["read", "create"] } },
    { type: "proofreader", persona: "You check spelling.", config: { review_frequency: 2 } },
  ];
  const workflow = { rounds: 3, reflection_frequency: 2, quality_gates: ["comprehensive_testing"] };
  const todos = [{ title: "Greet", acceptance_criteria: ["It greets", "It is polite"] }];
  const evidence = (...numbers) => submit({ evidence: numbers.map((criterion) => ({ criterion, result: "pass" })) });
  const project = await squadProject(
    {
      squad_pm: [submit({ todos })],
      squad_engineer: byRound(
        [writeAll(SMALL_FILES), revise()],
        [tool("bash", { command: "rm Makefile; echo hi > greeting.txt; echo new > more.txt" }), submit()],
        [submit()],
      ),
      squad_proofreader: [tool("bash", { command: "echo mine > greeting.txt" }), submit()],
      squad_qa: [evidence(1), evidence(1, 2)],
    },
    { files: profileFile(agents, { workflow, progress_display: { show_detailed_metrics: true } }) },
  );
  const { json } = await project.squad();
  expect(json).toMatchObject({ status: "completed", squad: { progress_display: { show_detailed_metrics: true } } });
  expect(project.turns()).toEqual([
    "1 pm",
    "1 engineer",
    "2 pm",
    "2 engineer",
    "2 proofreader",
    "3 pm",
    "3 engineer",
    "3 qa!",
  ]);
  expect(git(project.repo, "show", "HEAD:greeting.txt", "HEAD:more.txt")).toBe("hello\nnew");

  const [pm, engineer] = [project.turnsOf("pm"), project.turnsOf("engineer")];
  expect(pm.map(({ text }) => text.includes("round of reflection"))).toEqual([false, true, false]);
  expect(pm[0].text).toMatch(/Your focus: smallest release\.\nIn every summary, say which requirements are met/);
  expect(engineer[0].text).toContain("Use these languages: shell.\nUse these frameworks: make.");
  expect(engineer[0].tools).toEqual(["list", "read", "search", "write", "bash", "recall", "submit"]);
  expect(engineer[2].text).toContain(
    "Undone by the runtime: Makefile may not be deleted; greeting.txt may not be modified.",
  );
  expect(project.turnsOf("proofreader")[0].text).toContain("# Your role: proofreader\n\nYou check spelling.");
  expect(project.server.calls.at(-1).lastResults.join()).toContain("Give evidence for criterion 2.");
});

test("under security_review, a serious finding of the panel sends the squad into another round", async () => {
  const finding = { path: "run.sh", quote: 'eval "$1"', severity: "high", message: "It runs its input." };
  const project = await squadProject(
    {
      squad_engineer: byRound([write("run.sh", 'eval "$1"\n'), submit()], [write("run.sh", 'echo "$1"\n'), submit()]),
      lens_security: (call) => submit({ findings: call.text.includes('echo "$1"') ? [] : [finding] }),
      arbiter: [submit()],
    },
    { files: profileFile(["engineer"], { workflow: { quality_gates: ["security_review"] } }) },
  );
  const { json } = await project.squad();
  expect(json).toMatchObject({ status: "completed", todos: [{ findings: [] }] });
  const steps = project.steps().filter((step) => step !== "arbiter");
  expect(steps).toEqual(["squad_engineer", "lens_security", "squad_engineer", "lens_security"]);
  expect(project.turnsOf("engineer")[1].text).toMatch(/F1 \(the security review\): high, run\.sh .*It runs its input/);
  expect(git(project.repo, "show", "HEAD:run.sh")).toBe('echo "$1"');
});

test("autogen_config.yaml reaches the wire, and no key is stored", async () => {
  const key = "sk-team-0123456789";
  const autogen = `llm_config: {model: gpt-4o, api_key: "\${OPENAI_TEAM_KEY}", temperature: 0.1, max_tokens: 1500, seed: 7}
runtime_config: {code_execution: false, max_consecutive_auto_reply: 2}
token_optimization: {summary_tokens: 150}
logging: {level: DEBUG}
`;
  const long = `I began the greeter. ${"There is much more to say about it. ".repeat(60)}The last word.`;
  const project = await squadProject(
    {
      squad_pm: byRound([revise({ summary: long })], [tool("recall", { id: "t1" }), submit()]),
      squad_engineer: byRound([writeAll(SMALL_FILES), tool("list"), submit()], [submit()]),
    },
    { files: { "autogen_config.yaml": autogen }, env: { OPENAI_TEAM_KEY: key } },
  );
  const { json, stderr } = await project.run("squad", "--json");
  expect(json.status).toBe("completed");
  expect(stderr).toContain("autogen_config.yaml:1: llm_config.seed has no effect in Tightship.");
  expect(stderr).toContain("  write greeting.txt\n");
  for (const { body, headers, tools } of project.server.calls) {
    expect(body).toMatchObject({ model: "gpt-4o", temperature: 0.1, max_output_tokens: 1500 });
    expect(headers.authorization).toBe(`Bearer ${key}`);
    expect(tools).not.toContain("bash");
  }
  expect(json.squad.transcript[1]).toMatchObject({
    speaker: "engineer",
    outcome: "revise",
    files: expect.arrayContaining(["Makefile"]),
  });
  expect(project.turnsOf("pm")[1].text).not.toContain("The last word.");
  expect(project.server.calls.flatMap((call) => call.lastResults)).toContain(`[t1] pm, round 1, revise: ${long}`);
  expect(json.squad.tokens.saved).toBeGreaterThan(1000);
  const stored = readdirSync(project.repo, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(stored.filter((file) => readFileSync(join(file.parentPath, file.name), "latin1").includes(key))).toEqual([]);
});

test("a temperature reaches a model that takes it only without reasoning, and an execution timeout ends a command", async () => {
  const autogen =
    "llm_config:\n  temperature: 0.2\nruntime_config:\n  execution_timeout: 0.2\nlogging:\n  level: ERROR\n";
  const project = await squadProject(
    { squad_engineer: byRound([tool("bash", { command: "sleep 30" }), writeAll(SMALL_FILES), submit()]) },
    { files: { "autogen_config.yaml": autogen, ...profileFile(["engineer"]) } },
  );
  const { stderr } = await project.squad();
  expect(stderr).toContain("runs with reasoning off, since a temperature is set");
  expect(stderr).not.toContain("squad_engineer");
  expect(project.server.calls[1].body).toMatchObject({ temperature: 0.2 });
  expect(project.server.calls[1].lastResults.join()).toContain("timed out after 0.2 s");
});

test("a cap that cannot hold the first round halts it with three ways on, and a wider one resumes it", async () => {
  const project = await squadProject();
  const { code, json } = await project.squad("--cap", "0.001");
  expect([code, json.cost_usd, project.server.calls.length]).toEqual([3, 0, 0]);
  expect(json.reason).toContain("Three ways on");
  expect((await project.run("resume", "--cap", "5", "--json")).json.status).toBe("completed");
  expect(project.server.calls.filter(isSignOff)).toHaveLength(1);
});

test.for([
  ["a missing prompt", {}, [], /prompt\.txt is missing/],
  ["zero rounds", { "prompt.txt": PROMPT }, ["--rounds", "0"], /1 or more/],
  [
    "an unknown profile",
    { "prompt.txt": PROMPT },
    ["--profile", "nope"],
    /The profiles are mvp-team, full-stack, research-team/,
  ],
  [
    "a folder with other files",
    { "prompt.txt": PROMPT, "a.py": "" },
    [],
    /in no repository \(a\.py\), so it was left alone/,
  ],
  [
    "a prompt over max_context_tokens",
    { "prompt.txt": "word ".repeat(900), "autogen_config.yaml": "token_optimization: {max_context_tokens: 800}" },
    [],
    /a prompt is never cut/,
  ],
  [
    "a new project in which nobody may create a file",
    { "prompt.txt": PROMPT, ...profileFile([{ type: "engineer", config: { file_operations: ["read", "write"] } }]) },
    [],
    /No agent of the profile "own" may create a file/,
  ],
  ["more than 100 rounds", { "prompt.txt": PROMPT }, ["--rounds", "101"], /at most 100 rounds/],
  ["a model with no key", { "prompt.txt": PROMPT }, ["--model", "openrouter/x"], /needs a key/],
])("%s is refused before anything is created", async ([, files, flags, message]) => {
  const project = await squadProject();
  const folder = join(tempDir(), "project");
  mkdirSync(folder);
  writeFiles(folder, files);
  const { code, json } = await project.squad("--project", folder, ...flags);
  expect([code, json.status, json.cost_usd]).toEqual([2, "failed", 0]);
  expect(json.reason).toMatch(message);
  expect(readdirSync(folder).sort()).toEqual(Object.keys(files).sort());
  expect(readdirSync(project.env.HOME)).toEqual(readdirSync(scratchEnv().HOME));
});
