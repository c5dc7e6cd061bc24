import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { byStep, submit, tool } from "../../src/scripted/by-step.ts";
import { git, makeRepo, tempDir } from "./git.ts";

/** A published package, unpacked into a new folder. It comes from npm at test time, and is never committed. */
export function unpack(spec) {
  const dir = tempDir();
  const file = execFileSync("npm", ["pack", spec, "--silent", "--prefer-offline"], {
    cwd: dir,
    encoding: "utf8",
  }).trim();
  mkdirSync(join(dir, "package"));
  execFileSync("tar", ["-xzf", file, "-C", "package", "--strip-components=1"], { cwd: dir });
  return join(dir, "package");
}

/** How this machine reaches its npm registry, which a scratch HOME would otherwise hide. */
export function npmEnv() {
  const setting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  const cafile = setting("cafile");
  const { NODE_EXTRA_CA_CERTS } = process.env;
  return {
    npm_config_registry: setting("registry"),
    ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS }),
    ...(existsSync(cafile) && { npm_config_cafile: cafile }),
  };
}

/** minimist 1.2.5 with the prototype-pollution test of 1.2.6, which it fails. */
export function minimistRepo() {
  const dir = unpack("minimist@1.2.5");
  copyFileSync(join(unpack("minimist@1.2.6"), "test/proto.js"), join(dir, "test/proto.js"));
  return makeRepo({}, dir);
}

export const MINIMIST_TASK = "Stop prototype pollution through constructor keys, so that test/proto.js passes";

export const MINIMIST_PLAN = {
  summary: "Refuse to descend into a function's constructor.",
  todos: [
    {
      title: "Refuse constructor keys in setKey",
      acceptance_criteria: ["--_.constructor.constructor.prototype.foo sets nothing on Function.prototype"],
      files: ["index.js"],
      depends_on: [],
      risk: "low",
    },
  ],
};

export const MINIMIST_EVIDENCE = { evidence: [{ criterion: 1, result: "pass", evidence: "test/proto.js passes" }] };

/** One edit of index.js that makes the tests pass. */
export const MINIMIST_FIX = {
  old: "var key = keys[i];",
  new: "var key = keys[i];\n            if (key === 'constructor' && typeof o[key] === 'function') return;",
};

/** A planner and reviewers who approve everything, around the developer's turns. */
export function minimistScript(steps = {}) {
  return byStep({
    planner_draft: [submit(MINIMIST_PLAN)],
    planner_finalize: [submit(MINIMIST_PLAN)],
    developer_build: [
      tool("read", { path: "index.js" }),
      tool("edit", { path: "index.js", ...MINIMIST_FIX }),
      submit({ summary: "Refuse constructor keys in setKey" }),
    ],
    developer_revision: [submit()],
    architect_review: [submit()],
    qa_validation: [submit(MINIMIST_EVIDENCE)],
    ...steps,
  });
}

/** Runs the package's own tests on a fresh clone, without the product. */
export function tapePasses(repo, ref) {
  const cwd = tempDir();
  git(cwd, "clone", "--quiet", "--branch", ref, repo, ".");
  execFileSync("npm", ["install", "--silent", "--prefer-offline", "--no-audit"], { cwd });
  return spawnSync("npm", ["test"], { cwd }).status === 0;
}
