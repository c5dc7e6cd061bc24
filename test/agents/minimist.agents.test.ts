import { describe, expect, it } from "vitest";
import { byStep, submit as submitOnApi } from "../../src/scripted/by-step.ts";
import { MODEL } from "../support/cli.ts";
import { git } from "../support/git.ts";
import {
  MINIMIST_EVIDENCE,
  MINIMIST_FIX,
  MINIMIST_PLAN,
  MINIMIST_TASK,
  minimistRepo,
  npmEnv,
} from "../support/minimist.ts";
import { DIALECTS } from "./dialects.ts";
import { processesOf } from "./machine.ts";
import { projectWithClis } from "./project.ts";

describe.each(Object.entries(DIALECTS))("tightship do, on %s", (_, { model, shell, read, edit, submit }) => {
  it("carries the minimist task through a revision to a commit, and bills what the server counted", async () => {
    const draft = `${MINIMIST_FIX.old} // guard`;
    const indent = " ".repeat(12);
    const script = byStep({
      planner_draft: [read("index.js"), submit(MINIMIST_PLAN)],
      architect_review: [submit()],
      developer_build: [
        { ...read("index.js"), text: "Reading first." },
        edit("index.js", indent + MINIMIST_FIX.old, indent + draft),
        submit(),
      ],
      developer_revision: [
        edit("index.js", indent + draft, indent + MINIMIST_FIX.new),
        shell("npm test 2>&1 | tail -n 40; node test/proto.js | tail -n 4"),
        submit({ commit_message: "Refuse constructor keys" }),
      ],
      qa_validation: [shell("node test/proto.js | tail -n 4"), submit(MINIMIST_EVIDENCE)],
    });
    // The install needs the machine's own way to the registry.
    const project = await projectWithClis({ repo: minimistRepo(), script, env: { ...npmEnv(), HTTPS_PROXY: "" } });
    const run = await project.do(MINIMIST_TASK, "--model", model);

    expect(run.json, run.stderr).toMatchObject({ status: "completed" });
    expect(git(project.repo, "diff", "--name-only", "HEAD", run.json.commit)).toBe("index.js");
    expect(git(project.repo, "show", `${run.json.commit}:index.js`)).toContain(MINIMIST_FIX.new);
    const { calls } = project.server;
    const last = (step) => calls.findLast((call) => call.step === step);
    // Only the resumed session knows what the model said in the build.
    expect(last("developer_revision").text).toContain("Reading first.");
    for (const step of ["developer_revision", "qa_validation"]) expect(last(step).lastResults[0]).toContain("# ok");
    expect(project.billed()).toEqual(project.served());
    expect(project.query("SELECT id FROM ledger")).toHaveLength(calls.length);
    expect(run.json.cost_usd).toBeGreaterThan(0);
    expect(processesOf(project.env)).toEqual([]);
  }, 400_000);
});

it("mixes all four backends in one request", async () => {
  const { codex, claude, gemini } = DIALECTS;
  const script = byStep({
    planner_draft: [gemini.submit(MINIMIST_PLAN)],
    developer_build: [codex.edit("index.js", "one", "two"), codex.submit()],
    architect_review: [claude.submit()],
    qa_validation: [submitOnApi(MINIMIST_EVIDENCE)],
  });
  const role_defaults = {
    planner: { model: gemini.model },
    developer: { model: codex.model },
    architect: { model: claude.model },
    qa: { model: MODEL },
  };
  const project = await projectWithClis({ script, config: { gates: ["true"], role_defaults } });
  const run = await project.run("do", "Count on", "--json");
  expect(run.json, run.stderr).toMatchObject({ status: "completed" });
  expect(git(project.repo, "show", `${run.json.commit}:index.js`)).toBe("two");
  expect(new Set(project.server.calls.map(({ model }) => model)).size).toBe(4);
  expect(project.billed()).toEqual(project.served());
});
