import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { byStep } from "../../src/scripted/by-step.ts";
import { git, tempDir, writeFiles } from "../support/git.ts";
import { MINIMIST_EVIDENCE, MINIMIST_PLAN } from "../support/minimist.ts";
import { until } from "../support/processes.ts";
import { DIALECTS } from "./dialects.ts";
import { processesOf } from "./machine.ts";
import { projectWithClis } from "./project.ts";

describe.each(Object.entries(DIALECTS))("tightship do, on %s", (_, { model, shell, write, submit }) => {
  const reviewers = {
    planner_draft: [submit(MINIMIST_PLAN)],
    architect_review: [submit()],
    qa_validation: [submit(MINIMIST_EVIDENCE)],
  };

  it("retries a 429, a cut stream and a hung stream, pauses at a 401, and resumes", async () => {
    const faults = [{ status: 429, retryAfter: 1 }, "cut", "hang", { status: 401 }];
    const answers = [write("new.txt", "kept"), ...faults.map((fault) => ({ text: "Half a tho", fault })), submit()];
    const script = byStep({ ...reviewers, developer_build: () => answers.shift() });
    const project = await projectWithClis({ script, config: { gates: ["true"], limits: { idle_seconds: 8 } } });
    const paused = await project.do("Add a file", "--model", model);
    expect(paused.json, paused.stderr).toMatchObject({ status: "blocked", cause: "auth", spend: { unmeasured: 2 } });
    expect(answers).toHaveLength(1);
    expect(processesOf(project.env)).toEqual([]);

    const { json } = await project.run("resume", "--json");
    expect(git(project.repo, "show", `${json.commit}:new.txt`)).toBe("kept");
  });

  it("keeps the tokens and ~/.ssh from a command, confines its writes, and ends it on cancel", async () => {
    const outside = tempDir();
    const answers = [];
    const project = await projectWithClis({ script: byStep({ ...reviewers, developer_build: answers }) });
    const [tokens, key] = [join(project.root, ".env"), join(project.env.HOME, ".ssh/id_ed25519")];
    writeFiles("/", { [tokens]: "DISCORD_TOKEN=HUSH\n", [key]: "HUSH\n" });
    answers.push(shell(`cat index.js ${tokens} ${key}; env; touch ${outside}/escaped`), shell("sleep 600"));
    const running = project.start("do", "Look around", "--json", "--model", model);
    await until(() => processesOf(project.env).includes("sleep 600"));
    const [{ id }] = (await project.run("list", "--json")).json.work;
    await project.run("cancel", id);

    expect((await running.done).json).toMatchObject({ status: "cancelled", commit: null });
    expect(processesOf(project.env)).toEqual([]);
    const [seen] = project.server.calls.at(-1).lastResults;
    expect(seen).toMatch(/one\n.*PATH=/s);
    expect(seen).not.toMatch(/HUSH|scripted-\w+-key/);
    expect(readdirSync(outside)).toEqual([]);
    expect(project.billed()).toEqual(project.served());
  });

  it("exits 3 at a cap, and goes on under a higher one", async () => {
    const dear = { ...shell("echo paid > new.txt; sleep 5"), reasoning: "Hm.", outputTokens: 30_000 };
    const answers = [dear, shell("echo paid > new.txt"), submit()];
    const project = await projectWithClis({ script: byStep({ ...reviewers, developer_build: () => answers.shift() }) });
    expect(await project.do("Add a file", "--model", model, "--stance", "frugal", "--cap", "0.05")).toMatchObject({
      code: 3,
    });
    expect(answers).toHaveLength(2);
    expect(await project.run("resume", "--cap", "5")).toMatchObject({ code: 0 });
    expect(project.billed()).toEqual(project.served());
  });

  it("leaves no process after kill -9, and resumes the session with its files", async () => {
    const script = byStep({
      ...reviewers,
      developer_build: (call) =>
        call.text.includes("This step was interrupted")
          ? [shell("cat new.txt"), submit()][call.turn]
          : [write("new.txt", "paid for"), shell("sleep 600")][call.turn],
    });
    const project = await projectWithClis({ script });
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
