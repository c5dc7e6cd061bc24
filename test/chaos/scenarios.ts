import { expect } from "vitest";
import { byStep, submit, tool } from "../../src/scripted/by-step.ts";
import { MODEL } from "../support/cli.ts";
import { startDiscord } from "../support/discord-server.ts";
import { git, makeRepo, tempDir, writeFiles } from "../support/git.ts";
import { startGitHub } from "../support/github-server.ts";
import { until } from "../support/processes.ts";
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
    endsWith: ["review", "resume"],
    // A review that is estimated to pass its cap is never begun.
    leastCap: 0.5,
    aims: [`http bodySent POST /repos/acme/app/issues/${number}/comments`],
    shown: () => github.comments.map(({ body }) => body.match(/100 cents|inject SQL/g)),
    check: () => expect(github.comments).toHaveLength(1),
  };
}

/** A request that is sent by DM while the daemon is down, to a Discord that fails and forgets its nonces. */
async function discord(random) {
  const server = await startDiscord({ windowMs: 200 });
  const dm = server.dmOf(server.bots[0], server.owner);
  return {
    repo: inUse(makeRepo(SMALL_FILES)),
    script: redThenGreen,
    env: server.env,
    config: { models: { mid: MODEL }, caps: { request: 100 } },
    leastCap: 100,
    todos: 1,
    async prepare(project) {
      const agents = { orchestrator: { token_env: "BOT_0", bot_id: server.bots[0].user.id } };
      const file = JSON.stringify({ relay_channel_id: server.relay.id, agents });
      writeFiles(project.root, { "discord_agents_config.yaml": file });
      // A bot catches up only on what was sent after its first session.
      const daemon = project.start("run");
      await until(() => server.connected() === 1 && server.bots[0].commands.length > 0);
      await server.answerTo(server.dm(server.owner, "help"));
      daemon.child.kill("SIGTERM");
      await daemon.done;
      server.dm(server.owner, "do: Greet the world");
      for (const fault of random ? [{ status: 429, seconds: 1 }, { status: 500 }, { cut: true, after: true }] : [])
        server.faults.push({ when: /POST .*messages/, skip: random.int(0, 2), ...fault });
    },
    betweenLives() {
      if (random?.chance(0.3)) for (const message of server.fromBots()) message.nonce = undefined;
    },
    // Connecting and greeting.
    startUp: 140,
    aims: ["exit git commit-tree", `http headers POST /api/v10/channels/${dm.id}/messages`],
    endsWith: ["run"],
    isDelivered: (project) => project.query("SELECT 1 FROM outbox WHERE status = 'pending'").length === 0,
    // Each start of the daemon is rightly announced.
    shown: () =>
      server
        .fromBots()
        .filter(({ content }) => !content.startsWith("Tightship "))
        .map(({ channel_id, content }) => `${channel_id === dm.id ? "DM" : "relay"} ${[...content][0]}`)
        .sort(),
  };
}

export const SCENARIOS = { request, sprint, squad, review, discord };
