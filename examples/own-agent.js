// Runs one request through Tightship's gates with a backend and a display of its own. It needs no model and no key.
//   node examples/own-agent.js
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { JobError, openTeam } from "tightship";

/** A backend is given one step, and returns its result. This one follows rules where yours would ask a model. */
async function speller(task, host) {
  const file = join(host.worktree.dir, "README.md");
  const text = readFileSync(file, "utf8");
  const report = { outcome: "advance", summary: "Nothing to add." };
  if (task.step === "planner_draft") {
    report.summary = "One todo.";
    report.todos = [{ title: "Fix the typo", acceptance_criteria: ['No "teh" is left'], files: ["README.md"] }];
  } else if (task.access === "write") {
    host.report({ type: "tool", tool: "edit", target: "README.md" });
    writeFileSync(file, text.replaceAll("teh", "the"));
    report.summary = "Fix a typo in the README";
  } else if (task.step === "qa_validation") {
    report.evidence = [{ criterion: 1, result: text.includes("teh") ? "fail" : "pass", evidence: "Read the file." }];
  }
  const answer = task.accept(report);
  if ("problems" in answer) throw new JobError("invalid_result", answer.problems.join("\n"));
  return answer.result;
}

const home = mkdtempSync(join(tmpdir(), "tightship-example-"));
const cwd = join(home, "project");
const env = { PATH: process.env.PATH, HOME: home };
const git = (...args) => execFileSync("git", args, { cwd, env, encoding: "utf8" });
execFileSync("git", ["init", "--quiet", "--initial-branch=main", cwd], { env });
writeFileSync(join(cwd, "README.md"), "Read teh manual.\n");
git("add", ".");
git("-c", "user.name=Example", "-c", "user.email=example@example.com", "commit", "--quiet", "--message=Start");

const team = await openTeam({ cwd, env, agents: { rules: speller } });
try {
  team.subscribe((update) => {
    if (update.type === "job_ended") console.log(`${update.job.name}: ${update.job.outcome}`);
  });
  // The only command that runs is this gate, so the example needs no sandbox.
  const options = { model: "rules/speller", gates: ["! grep -n teh README.md"], sandbox: false };
  const work = await team.request("Fix the typo in the README", options);
  console.log(`${work.status}: ${work.reason}`);
  if (work.branch) console.log(git("show", `${work.branch}:README.md`).trim());
} finally {
  await team.close();
  rmSync(home, { recursive: true });
}
