import { describe, expect, it } from "vitest";
import { byStep, submit as submitOnApi } from "../../src/scripted/by-step.ts";
import { MODEL, openProject } from "../support/cli.ts";
import { git, makeRepo } from "../support/git.ts";
import {
  MINIMIST_EVIDENCE,
  MINIMIST_FIX,
  MINIMIST_PLAN,
  MINIMIST_TASK,
  minimistRepo,
  npmEnv,
} from "../support/minimist.ts";
import { until } from "../support/processes.ts";
import { DIALECTS } from "./dialects.ts";
import { machine, processesOf, sumUsage } from "./machine.ts";

const smallRepo = () => makeRepo({ "index.js": "one\n" });

async function projectWithClis({ env = {}, ...options }) {
  const own = await machine();
  const project = await openProject({ ...options, sandbox: true, env: { ...own.env, ...env } });
  return {
    ...project,
    outbound: own.outbound,
    billed: () =>
      sumUsage(
        project.query(
          "SELECT input, cache_read AS cacheRead, cache_write AS cacheWrite, output, reasoning FROM ledger",
        ),
      ),
    served: () => sumUsage(project.server.calls.map(({ usage }) => usage)),
  };
}

describe.each(Object.entries(DIALECTS))("tightship do, on %s", (_, { model, shell, read, edit, write, submit }) => {
  const reviewers = {
    planner_draft: [read("index.js"), submit(MINIMIST_PLAN)],
    architect_review: [submit()],
    qa_validation: [submit(MINIMIST_EVIDENCE)],
  };

  it("carries the minimist task through a revision to a commit, and bills what the server counted", async () => {
    const draft = `${MINIMIST_FIX.old} // guard`;
    const indent = " ".repeat(12);
    const script = byStep({
      ...reviewers,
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

  it("leaves no process after kill -9, and resumes the session with its files", async () => {
    const script = byStep({
      ...reviewers,
      developer_build: (call) =>
        call.text.includes("This step was interrupted")
          ? [shell("cat new.txt"), submit()][call.turn]
          : [write("new.txt", "paid for"), shell("sleep 600")][call.turn],
    });
    const project = await projectWithClis({ repo: smallRepo(), script, config: { gates: ["true"] } });
    const first = project.start("do", "Add a file", "--model", model);
    await until(() => processesOf(project.env).includes("sleep 600"));
    await until(() => project.query(`SELECT 1 FROM journal WHERE entry LIKE '%"cli":"tree"%'`).length > 0);
    first.child.kill("SIGKILL");
    await until(() => processesOf(project.env).length === 0);

    const run = await project.run("resume", "--json");
    expect(run.json, run.stderr).toMatchObject({ status: "completed" });
    expect(git(project.repo, "diff", "--name-only", "HEAD", run.json.commit)).toBe("new.txt");
    const builds = project.server.calls.filter(({ step }) => step === "developer_build");
    expect(builds).toHaveLength(4);
    expect(builds[3]).toMatchObject({
      text: expect.stringContaining("sleep 600"),
      lastResults: [expect.stringContaining("paid for")],
    });
    expect(project.billed()).toEqual(project.served());
    expect(project.outbound).toEqual([]);
  });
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
  const project = await projectWithClis({ repo: smallRepo(), script, config: { gates: ["true"], role_defaults } });
  const run = await project.run("do", "Count on", "--json");
  expect(run.json, run.stderr).toMatchObject({ status: "completed" });
  expect(git(project.repo, "show", `${run.json.commit}:index.js`)).toBe("two");
  expect(new Set(project.server.calls.map(({ model }) => model)).size).toBe(4);
  expect(project.billed()).toEqual(project.served());
});
