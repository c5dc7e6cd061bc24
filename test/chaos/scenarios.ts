import { expect } from "vitest";
import { byStep, submit, tool } from "../../src/scripted/by-step.ts";
import { git, makeRepo, tempDir, writeFiles } from "../support/git.ts";
import { startGitHub } from "../support/github-server.ts";
import { CENTS, featureRepo, finds, INJECTION, panelSteps } from "../support/review.ts";
import { PASS, SMALL_FILES, team, todo, write } from "../support/small-project.ts";
import { perTodo, requirementFlags } from "../support/sprint-team.ts";
import { byRound, PROMPT, writeAll } from "../support/squad.ts";

/*
 * Each scenario gives a repository, a script that holds no state, and the command that begins the work.
 * `shown` is what people see of it outside git, which must be the same as in an undisturbed run.
 */

/** Not safe to repeat, and leaves a process behind. */
const append = (line, path) => tool("bash", { command: `echo ${line} >> ${path}; sleep 600 > /dev/null 2>&1 &` });

/** A checkout in use: a stash, and staged, modified and untracked files. */
function inUse(repo) {
  writeFiles(repo, { Makefile: "# Set aside\n" });
  git(repo, "stash", "--quiet");
  writeFiles(repo, { "staged.md": "staged\n", "greeting.txt": "mine\n" });
  git(repo, "add", "staged.md");
  writeFiles(repo, { "untracked.md": "untracked\n" });
  return repo;
}

const redThenGreen = team({
  developer_build: [append("world", "greeting.txt"), write("note.txt", "a bug\n"), submit({ summary: "Greet" })],
  developer_revision: [write("note.txt", "mended\n"), append("again", "greeting.txt"), submit({ summary: "Greet" })],
});

/** The first gate is red, and a revision mends it. */
async function request() {
  return { repo: inUse(makeRepo(SMALL_FILES)), script: redThenGreen, begin: ["do", "Greet the world"], todos: 1 };
}

/** Two todos run together and conflict, and a third waits for both. */
async function sprint() {
  const todos = [[], [], [1, 2]].map((depends_on, index) =>
    todo({ title: `Add part ${index + 1}`, files: [`part-${index + 1}.txt`], requirements: [index + 1], depends_on }),
  );
  return {
    repo: inUse(makeRepo(SMALL_FILES)),
    script: team({
      planner_draft: [submit({ milestone: "All the parts", todos })],
      developer_build: perTodo((number) => [
        append("done", `part-${number}.txt`),
        append(`part ${number}`, "greeting.txt"),
        submit({ summary: `Add part ${number}` }),
      ]),
      developer_revision: [write("greeting.txt", "hello\npart 1\npart 2\n"), submit({ summary: "Keep both" })],
    }),
    begin: ["sprint", "start", "--yes", "--wait", "--parallel", "3", ...requirementFlags(3)],
    todos: 3,
    check: (project) => expect(project.steps()).toContain("developer_revision"),
  };
}

/** Two rounds in an empty folder, where the squad creates the repository and checks its result out. */
async function squad() {
  const repo = tempDir();
  writeFiles(repo, { "prompt.txt": PROMPT });
  return {
    repo,
    script: byStep({
      squad_pm: [submit()],
      squad_engineer: byRound(
        [writeAll({ ...SMALL_FILES, "note.txt": "a bug\n" }), submit()],
        [write("note.txt", "mended\n"), append("world", "greeting.txt"), submit({ commit_message: "Greet" })],
      ),
      squad_architect: [submit()],
      squad_qa: [PASS],
    }),
    begin: ["squad", "--project", repo],
    ownsCheckout: true,
  };
}

/** A pull request's review, and its one comment, on a GitHub that fails before or after it has stored one. */
async function review(random) {
  const repo = featureRepo();
  const github = await startGitHub({ repo });
  const { number } = github.addPull({ head: "feature", body: "Charges in cents." });
  if (random) github.faults.push({ when: /POST .*comments/, status: 502, after: random.chance(0.5) });
  return {
    repo,
    env: github.env,
    script: byStep(panelSteps({ lens_correctness: finds(CENTS), lens_security: finds(INJECTION) })),
    begin: ["review", "--pr", String(number), "--post"],
    // It is the command that posts, so after a daemon's turn the user runs it once more.
    needsCommand: true,
    // A review that is estimated to pass its cap is never begun.
    leastCap: 0.5,
    shown: () => github.comments.map(({ body }) => body.match(/100 cents|inject SQL/g)),
    check: () => expect(github.comments).toHaveLength(1),
  };
}

export const SCENARIOS = { request, sprint, squad, review };
