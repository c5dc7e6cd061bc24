import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { openTeam } from "../src/index.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { MODEL, scratchEnv } from "./support/cli.ts";
import { held } from "./support/dashboard.ts";
import { finds, INJECTION, reviewProject } from "./support/review.ts";
import { smallProject, write } from "./support/small-project.ts";

const OPTIONS = { model: MODEL, sandbox: false };
const BUILD = [write("greeting.txt", "hello world\n"), submit()];

async function teamIn({ repo, env }, extensions = {}) {
  const team = await openTeam({ cwd: repo, env, ...extensions });
  onTestFinished(team.close);
  return team;
}

test("the example delivers a commit through a backend of its own", async () => {
  const example = fileURLToPath(new URL("../examples/own-agent.js", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [example], { env: scratchEnv() });
  expect(stdout).toMatch(/^baseline: red\n.*gates: green\n.*completed: Delivered 1 commit\.\nRead the manual\.\n$/s);
});

test("work is watched, stopped by a signal and resumed, and a listener that throws harms nothing", async () => {
  const developer = held(BUILD, 1);
  const team = await teamIn(await smallProject({ developer_build: developer }));
  const stop = new AbortController();
  const stopThrowing = team.subscribe(() => {
    stopThrowing();
    throw new Error("A broken display");
  });
  const request = team.request("Greet the world", { ...OPTIONS, signal: stop.signal });
  await expect
    .poll(() => team.view().works[0]?.agents, { timeout: 60_000 })
    .toMatchObject([{ who: "developer", action: { verb: "write", text: "greeting.txt" } }]);

  stop.abort();
  const { id, cause } = await request;
  expect(cause).toBe("interrupted");
  developer.release();
  expect(await team.resume(id)).toMatchObject({ status: "completed", branch: expect.stringContaining(id) });
  await expect(team.request("  ", OPTIONS)).rejects.toMatchObject({ message: "The task is empty.", exitCode: 2 });
});

test("a review resolves with its findings", async () => {
  const team = await teamIn(await reviewProject({ lens_correctness: finds(INJECTION) }));
  const { findings } = await team.review({ ...OPTIONS, range: "main..HEAD" });
  expect(findings).toMatchObject([{ path: "src/user.js", line: 2, severity: "high" }]);
});

test("two teams in one process each compact by their own strategy", async () => {
  const files = { "long.txt": `${"a line of the long file\n".repeat(200)}the last line\n` };
  const developer_build = [tool("read", { path: "long.txt" }), tool("list"), ...BUILD];
  const lastPrompt = async (masks) => {
    const project = await smallProject({ developer_build }, { files, config: { compaction: { keep_calls: 1 } } });
    const team = await teamIn(project, { compaction: () => masks });
    expect((await team.request("Greet the world", OPTIONS)).status).toBe("completed");
    return project.server.calls.findLast(({ step }) => step === "developer_build").text;
  };
  const [masked, whole] = await Promise.all([lastPrompt(true), lastPrompt(false)]);
  expect(masked).not.toContain("the last line");
  expect(whole).toContain("the last line");
});

test("extensions are refused where another writer would run the work without them", async () => {
  const project = await smallProject();
  await teamIn(project);
  await expect(teamIn(project, { compaction: () => true })).rejects.toThrow("would not be used");
});

test("a misspelled or mistyped option is refused by name, before anything is spent", async () => {
  const project = await smallProject();
  await expect(openTeam(project.repo)).rejects.toThrow("The options are cwd,");
  await expect(teamIn(project, { dir: project.repo })).rejects.toThrow('"dir"');
  const team = await teamIn(project);
  await expect(team.request("Greet", { ...OPTIONS, capUsd: 1 })).rejects.toThrow('"capUsd"');
  await expect(team.review({ ...OPTIONS, cap: "1" })).rejects.toThrow("at cap");
  await expect(team.resume("r-1", { reply: "Yes" })).rejects.toThrow('"reply"');
  expect(project.server.calls).toEqual([]);
});
