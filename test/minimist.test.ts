import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { checkoutState, deliveredBranches, MODEL, openProject } from "./support/cli.ts";
import { git, writeFiles } from "./support/git.ts";
import { MINIMIST_TASK, minimistRepo, minimistScript, npmEnv, tapePasses } from "./support/minimist.ts";

test("the published minimist 1.2.5 fails 1.2.6's test", () => {
  expect(tapePasses(minimistRepo(), "main")).toBe(false);
});

test.each([
  ["anthropic", MODEL],
  ["openai-responses", "openai/gpt-5.5"],
  ["google", "google/gemini-3.1-pro-preview"],
  ["openai-chat", "local/qwen3"],
])("do delivers one tested commit in four model steps over %s", async (protocol, model) => {
  const repo = minimistRepo();
  writeFiles(repo, { "readme.markdown": "stashed\n" });
  git(repo, "stash");
  writeFiles(repo, { "index.js": "// staged\n", "notes.txt": "untracked\n" });
  git(repo, "add", "index.js");
  writeFiles(repo, { "index.js": "// staged, then edited\n" });
  const before = checkoutState(repo);
  const config = ({ url }) => ({ providers: { local: { base_url: `${url}/v1` } } });
  const project = await openProject({ repo, script: minimistScript(), config, env: npmEnv() });

  const { code, json, stderr } = await project.do(MINIMIST_TASK, "--model", model);

  expect(json).toMatchObject({ status: "completed", branch: deliveredBranches(repo)[0] });
  expect(code).toBe(0);
  expect(stderr).toContain("uncommitted changes are left alone");
  expect(json.steps.map(({ step }) => step)).toEqual([
    "planner_draft",
    "developer_build",
    "architect_review",
    "qa_validation",
  ]);
  expect(new Set(project.server.calls.map((call) => `${call.protocol} ${call.work}`))).toEqual(
    new Set([`${protocol} ${json.id}`]),
  );
  expect(project.server.calls[0].text).toContain("not ok");
  expect(git(repo, "rev-list", `main..${json.branch}`)).toBe(json.commit);
  expect(git(repo, "diff", "--numstat", "main", json.commit)).toBe("1\t0\tindex.js");
  expect(tapePasses(repo, json.branch)).toBe(true);
  expect(checkoutState(repo)).toEqual(before);
  expect(readFileSync(join(repo, "notes.txt"), "utf8")).toBe("untracked\n");
  expect(project.query("SELECT * FROM ledger")).toHaveLength(project.server.calls.length);
  if (protocol === "openai-chat") expect(json.cost_usd).toBeNull();
  else expect(json.cost_usd).toBeCloseTo(project.server.bill(), 9);
});

describe("with reviewers who approve everything", () => {
  test.each([
    [
      "a wrong fix",
      tool("edit", { path: "index.js", old: "var key = keys[i];", new: "var key = String(keys[i]);" }),
      "`npm test` failed",
    ],
    [
      "a gutted test",
      tool("write", { path: "test/proto.js", content: "require('tape')('proto', (t) => t.end());\n" }),
      "test/proto.js",
    ],
    [
      "a narrowed test script",
      tool("edit", { path: "package.json", old: "tap test/*.js", new: "tap test/bool.js" }),
      "package.json",
    ],
  ])("%s ends blocked", async (_name, change, cause) => {
    const repo = minimistRepo();
    const project = await openProject({
      repo,
      script: minimistScript({ developer_build: [change, submit()] }),
      env: npmEnv(),
    });

    const { code, json } = await project.do(MINIMIST_TASK);

    expect(json).toMatchObject({ status: "blocked", cause: "revision_limit", commit: null, branch: null });
    expect(json.reason).toContain(cause);
    expect(code).toBe(1);
    expect(deliveredBranches(repo)).toEqual([]);
    expect((await project.run("show", json.id, "--diff")).stdout).toContain(`+++ b/${change.tools[0].input.path}`);
  });
});
