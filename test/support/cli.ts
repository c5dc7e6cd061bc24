import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { startScriptedServer } from "../../src/scripted/server.ts";
import { git, tempDir, writeFiles } from "./git.ts";

export const CLI = fileURLToPath(new URL("../../dist/tightship.js", import.meta.url));
const NPM_CACHE = fileURLToPath(new URL("../../node_modules/.cache/npm", import.meta.url));
export const MODEL = "anthropic/claude-sonnet-4-6";

/** A new home and nothing else of the machine's environment. No agent CLI on it can find a login. */
export function scratchEnv() {
  const home = tempDir();
  const bin = join(home, "bin");
  mkdirSync(bin);
  for (const name of ["node", "npm", "npx"]) symlinkSync(join(dirname(process.execPath), name), join(bin, name));
  // Tests install the same few packages again and again, so their homes share one download cache.
  mkdirSync(NPM_CACHE, { recursive: true });
  symlinkSync(NPM_CACHE, join(home, ".npm"));
  writeFiles(home, { ".npmrc": "prefer-offline=true\n" });
  return { HOME: home, PATH: `${bin}:/usr/bin:/bin`, LANG: "C.UTF-8", TZ: "UTC" };
}

/** Starts the built CLI. `done` has its exit code and output, and the output as `json` if it was asked for. */
export function startCli(args, { cwd, env, input = "", cli = CLI }) {
  const child = spawn(process.execPath, [cli, ...args], { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise((resolve) => child.on("close", resolve));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  const done = ended.then((code) => ({
    code,
    ...output,
    get json() {
      return JSON.parse(output.stdout);
    },
  }));
  return { child, output, done };
}

/**
 * A user at a terminal in `repo`, with a scripted model server behind every provider.
 * `config` is written to the workspace's untracked file. The sandbox is off unless `sandbox` is true.
 */
export async function openProject({ repo, script, config, env: extraEnv = {}, sandbox = false, ...serverOptions }) {
  const server = await startScriptedServer({ script, ...serverOptions });
  onTestFinished(() => server.close());
  const env = { ...scratchEnv(), ...server.env, ...(sandbox ? {} : { TIGHTSHIP_SANDBOX: "off" }), ...extraEnv };
  const root = join(repo, "teams_generated");
  const start = (...args) => startCli(args, { cwd: repo, env });
  const project = {
    repo,
    root,
    env,
    server,
    start,
    run: (...args) => start(...args).done,
    /** `tightship do`, as JSON, on one API model unless the flags name another. */
    do: (task, ...flags) => project.run("do", task, "--json", "--model", MODEL, ...flags),
    configure: (settings) => writeFiles(root, { ".gitignore": "*\n", "team_runtime.yaml": JSON.stringify(settings) }),
    /** The steps that the server was asked for, each once. */
    steps: () => server.calls.filter((call) => call.turn === 0).map((call) => call.step),
    query(sql) {
      using database = new DatabaseSync(join(root, ".teams_runtime", "tightship.db"), {
        readOnly: true,
        timeout: 5_000,
      });
      return database.prepare(sql).all();
    },
  };
  if (config) project.configure(typeof config === "function" ? config(server) : config);
  return project;
}

/** Everything of the user's that promise 5 covers. */
export function checkoutState(repo) {
  const read = (name) => readFileSync(join(repo, git(repo, "rev-parse", "--git-path", name)), "latin1");
  const quietly = (...args) => git(repo, "--no-optional-locks", ...args);
  return {
    files: ["index", "config", "HEAD"].map(read),
    head: git(repo, "rev-parse", "HEAD"),
    stash: git(repo, "stash", "list"),
    status: quietly("status", "--porcelain", "--untracked-files=all"),
    diff: quietly("diff-index", "-p", "HEAD"),
  };
}

export function deliveredBranches(repo) {
  return git(repo, "for-each-ref", "--format=%(refname:short)", "refs/heads/tightship").split("\n").filter(Boolean);
}
