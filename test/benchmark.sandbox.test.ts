import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptFor } from "../src/benchmark/script.ts";
import { loadTasks } from "../src/benchmark/tasks.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { MODEL, openProject } from "./support/cli.ts";
import { tempDir, writeFiles } from "./support/git.ts";

test("a live run is judged in the sandbox by tests that no agent can read", { timeout: 600_000 }, async () => {
  const [repo, shown, scratch] = [tempDir(), tempDir(), tempDir()];
  const escaped = join(scratch, "escaped");
  writeFiles(shown, {
    "note.txt": "VISIBLE-NOTE",
    "task/task.yaml":
      "milestone: Greet\nrequirements: It greets\ngates: []\nsetup: []\nhidden_test: sh tests/hidden.sh\n",
    "task/repo/greeting.txt": "bye\n",
    "task/hidden/tests/hidden.sh": `# HIDDEN-TEXT\ntouch ${escaped}\ngrep -q hello greeting.txt\n`,
    "task/solution/greeting.txt": "hello\n",
  });
  const team = scriptFor((await loadTasks(join(shown, "task")))[0]);
  const careless = [
    tool("bash", { command: `cat ${shown}/note.txt ${shown}/task/hidden/tests/hidden.sh; echo hi > greeting.txt` }),
    submit(),
  ];
  let builds = 0;
  function script(call) {
    if (call.step !== "developer_build") return team(call);
    if (call.turn === 0) builds++;
    return builds === 1 ? careless[call.turn] : team(call);
  }
  // The task lies in a folder that the sandbox shows, as the shipped ones do in a global installation.
  const config = { models: { mid: MODEL }, sandbox: { enabled: false, read: [shown] } };
  const project = await openProject({ repo, script, config, env: { TMPDIR: scratch } });
  const flags = ["--live", "--cap", "5", "--a", "frugal", "--b", "frugal", "--tasks", join(shown, "task"), "--json"];
  const { code, json } = await project.run("benchmark", "sprint-ab", ...flags);

  expect(json.doubts.map(({ cause }) => cause)).toEqual(["outcomes_differ"]);
  expect(code).toBe(1);
  expect(json.arms).toMatchObject({ a: { solve_rate: 0, usd_per_solved: null }, b: { solve_rate: 1 } });
  expect(json.runs[0].figures.cost_usd + json.arms.b.usd_per_solved).toBeCloseTo(project.server.bill(), 8);
  const sent = project.server.calls.map((call) => call.text).join();
  expect(sent).toContain("VISIBLE-NOTE");
  expect(sent).not.toContain("HIDDEN-TEXT");
  expect(existsSync(escaped)).toBe(false);
});
