import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { MODEL } from "./support/cli.ts";
import { commitFiles, git, tempDir, writeFiles } from "./support/git.ts";
import { isAlive, until } from "./support/processes.ts";
import { inTurn, smallProject, todo, write } from "./support/small-project.ts";
import { followsRequirements, independentTodos, perTodo, requirementFlags, todoOf } from "./support/sprint-team.ts";

const sprint = (project, ...flags) => project.run("sprint", "start", "--json", "--model", MODEL, ...flags);
const callsOf = (project, step) => project.server.calls.filter((call) => call.step === step && call.turn === 0);
const backlog = async (project) => (await project.run("backlog", "list", "--all", "--json")).json.items;

test("a manual sprint shows its plan and estimate, takes feedback, and builds only once it is confirmed", async () => {
  const steps = independentTodos(2);
  const project = await smallProject({ ...steps, planner_finalize: steps.planner_draft });
  writeFiles(project.repo, { "notes.md": "\ufeffCustomers want parts.\r\n" });
  const planned = await project.run(
    "sprint",
    "start",
    "--model",
    MODEL,
    "--milestone",
    "Parts",
    ...requirementFlags(2),
    "--artifact",
    "notes.md",
  );
  expect(planned.code).toBe(0);
  expect(planned.stdout).toMatch(
    /2\. Add part 2 \(low risk; requirement 2\)[\s\S]*Estimate: \$\d[\s\S]*tightship sprint confirm/,
  );
  expect(project.steps()).toEqual(["research_initial", "planner_draft"]);
  expect(callsOf(project, "planner_draft")[0].text).toContain("Customers want parts.");
  expect(await sprint(project, "--milestone", "Another")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("one runs at a time"),
  });

  const { id } = (await project.run("sprint", "status", "--json")).json;
  expect((await project.run("reply", id, "Make them smaller", "--json")).json.cause).toBe("confirmation");
  expect(callsOf(project, "planner_finalize")[0].text).toContain("Make them smaller");

  const { code, json } = await project.run("sprint", "confirm", "--wait", "--json");
  expect([code, json.status, json.steps.length]).toEqual([0, "completed", 9]);
  const folder = join(project.root, "shared_workspace", "sprints", id);
  expect(readdirSync(folder).sort()).toEqual([
    "attachments",
    ...["index", "iteration_log", "kickoff", "milestone", "plan", "report", "spec", "todo_backlog"].map(
      (name) => `${name}.md`,
    ),
  ]);
  expect(readFileSync(join(folder, "report.md"), "utf8")).toMatch(/The estimate was \$\d/);

  const written = statSync(join(folder, "report.md")).mtimeMs;
  await project.run("resume", id);
  await project.run("backlog", "add", "<b>Later</b> | soon");
  expect(statSync(join(folder, "report.md")).mtimeMs).toBe(written);
  expect(readFileSync(join(project.root, "shared_workspace", "backlog.md"), "utf8")).toContain(
    "\\<b\\>Later\\</b\\> \\| soon",
  );
});

test("--wait stays through confirmation from another terminal, and new requirements get one checkpoint", async () => {
  const steps = independentTodos(3);
  const later = steps.planner_draft[0].tools[0].input.todos.slice(1);
  const project = await smallProject({
    ...steps,
    planner_draft: independentTodos(1).planner_draft,
    planner_finalize: [submit({ todos: later })],
  });
  const waiting = project.start("sprint", "start", "--wait", "--json", "--model", MODEL, ...requirementFlags(1));
  await until(() => waiting.output.stderr.includes("sprint confirm"));
  for (const text of ["Part 2 exists", "Part 3 exists"])
    expect((await project.run("sprint", "add", text)).code).toBe(0);
  await project.run("sprint", "confirm");

  const { json } = await waiting.done;
  expect(json).toMatchObject({
    status: "completed",
    sprint: { requirements: [{ met: true }, { met: true }, { met: true, todos: [3] }] },
  });
  expect(callsOf(project, "planner_finalize")).toHaveLength(1);
});

test("todos run in parallel, except those that plan the same file", async () => {
  const building = new Set();
  const together = [];
  const todos = ["a", "b", "a"].map((name, index) => todo({ title: `Todo ${index + 1}`, files: [`${name}.txt`] }));
  const project = await smallProject({
    planner_draft: [submit({ todos })],
    async developer_build(call) {
      const number = todoOf(call);
      if (call.turn > 0) return submit();
      building.add(number);
      await until(() => building.has(1) && building.has(2));
      together.push([...building].sort());
      return tool("bash", { command: `echo ${number} >> ${todos[number - 1].files[0]}` });
    },
  });
  const { json } = await sprint(project, "--milestone", "Files", "--yes", "--wait");
  expect(together[0]).toEqual([1, 2]);
  expect(git(project.repo, "show", `${json.commit}:a.txt`)).toBe("1\n3");
  expect(project.steps()).not.toContain("developer_revision");
});

test("a todo that fails leaves the others to land, and a recovery item that a restart settles", async () => {
  let mended = false;
  const project = await smallProject({
    ...independentTodos(2),
    developer_build: perTodo((number) => [write(`part-${number}.txt`, number === 1 ? "a bug\n" : "done\n"), submit()]),
    developer_revision: perTodo(() => (mended ? [write("part-1.txt", "done\n"), submit()] : [submit()])),
  });
  const { code, json } = await sprint(project, ...requirementFlags(2), "--yes", "--wait");
  expect([code, json.status, json.cause]).toEqual([1, "blocked", "revision_limit"]);
  expect(git(project.repo, "diff", "--name-only", "main", json.commit)).toBe("part-2.txt");
  expect(await backlog(project)).toMatchObject([
    { title: "Part 1 exists", status: "carried_over", source: "recovery" },
  ]);

  mended = true;
  expect((await project.run("sprint", "restart", "--wait")).code).toBe(0);
  expect(await backlog(project)).toMatchObject([{ status: "done" }]);
});

test("sprint stop ends the running steps and delivers nothing unreviewed, and restart goes on from there", async () => {
  const pidFile = join(tempDir(), "pid");
  const hang = tool("bash", { command: `test -e ${pidFile} || { sleep 600 & echo $! > ${pidFile}; wait; }` });
  const project = await smallProject({
    ...independentTodos(1),
    developer_build: [write("part-1.txt", "done\n"), hang, submit()],
  });
  const running = project.start(
    "sprint",
    "start",
    "--yes",
    "--wait",
    "--json",
    "--model",
    MODEL,
    ...requirementFlags(1),
  );
  const pid = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")));
  expect((await project.run("sprint", "stop")).stdout).toContain("Stopped by the owner");
  expect(isAlive(pid)).toBe(false);
  expect((await running.done).json).toMatchObject({ status: "blocked", commit: null });

  expect((await project.run("sprint", "restart", "--wait", "--json")).json.status).toBe("completed");
  expect(callsOf(project, "developer_build")).toHaveLength(1);
});

test("a later sprint builds on the earlier one and on the user's new commits, unless its branch is deleted", async () => {
  const project = await smallProject(followsRequirements);
  const run = async (text) => (await sprint(project, "--requirement", text, "--yes", "--wait")).json;
  const files = ({ commit, reason }) => {
    expect(reason).toContain("Finished 1 of 1 todos");
    return git(project.repo, "ls-tree", "--name-only", commit).split("\n");
  };
  const first = await run("One");
  commitFiles(project.repo, { "mine.txt": "mine\n" });
  const second = await run("Two");
  expect(files(second)).toEqual(expect.arrayContaining(["one.txt", "two.txt", "mine.txt"]));

  commitFiles(project.repo, { "two.txt": "my own two\n" });
  expect(await sprint(project, "--requirement", "Three", "--yes")).toMatchObject({
    code: 2,
    json: { reason: expect.stringContaining("conflicts with your commits in two.txt") },
  });
  git(project.repo, "branch", "-D", first.branch, second.branch);
  expect(files(await run("Three"))).not.toContain("one.txt");
});

test("an empty plan blocks, and a dependency cycle is sent back to the planner", async () => {
  const cycle = submit({ todos: [todo({ depends_on: [1] })] });
  const project = await smallProject({ planner_draft: [cycle, submit({ summary: "Nothing to do." })] });
  const { code, json } = await sprint(project, "--milestone", "Nothing", "--yes", "--wait");
  expect([code, json.status, json.reason]).toEqual([1, "blocked", "The plan is empty: Nothing to do."]);
  expect(project.server.calls.at(-1).lastResults[0]).toContain("cycle");
  expect((await project.run("reply", json.id, "Greet the world")).code).toBe(0);
});

test("outside research goes through the owner's command, with the other settings, and its failure is a stated risk", async () => {
  const asks = { research_initial: [submit({ outside_question: "Which greeting is polite?" })] };
  const research_defaults = {
    app: "Library",
    files: ["greeting.txt"],
    command: ["sh", "-c", "printf 'Report on '; cat"],
  };
  const project = await smallProject(asks, { config: { research_defaults } });
  await sprint(project, "--milestone", "Greet");
  expect(callsOf(project, "research_initial")[0].text).toMatch(/greeting\.txt:\s```\shello/);
  expect(callsOf(project, "planner_draft")[0].text).toMatch(/Report on \{"app":"Library".*Which greeting is polite\?/);

  await project.run("sprint", "stop");
  project.configure({ research_defaults: { command: ["sleep", "600"], callback_timeout: 1 } });
  expect((await sprint(project, "--milestone", "Greet")).json.cause).toBe("confirmation");
  expect(callsOf(project, "planner_draft")[1].text).toContain(
    "Risk: research was not completed. Outside research did not finish within 1 s.",
  );
});

test("without a command, outside research has web search and no way to read the repository", async () => {
  const research_initial = inTurn(
    [submit({ outside_question: "Which greeting?" })],
    [submit({ summary: "Hello.", sources: ["https://example.com/greetings"] })],
  );
  const project = await smallProject({ research_initial });
  await sprint(project, "--milestone", "Greet");
  expect(callsOf(project, "research_initial")[1].tools.sort()).toEqual(["recall", "submit", "web_search"]);
  expect(callsOf(project, "planner_draft")[0].text).toContain("Source: https://example.com/greetings");
});

test("a role's skills and journal reach that role, and stay out of the commit", async () => {
  const skill = ".tightship-skills/greet/SKILL.md";
  const project = await smallProject(
    { developer_build: [tool("read", { path: skill }), write("greeting.txt", "hello world\n"), submit()] },
    { config: {} },
  );
  writeFiles(project.root, {
    "developer/.agents/skills/greet/SKILL.md":
      "\ufeff---\r\nname: greet\r\ndescription: How we greet\r\n---\r\nAlways bow.\r\n",
    "developer/journal.md": "Last time the tests were slow.\n",
  });
  const { json } = await project.do("Greet the world");
  const [first, second] = project.server.calls.filter((call) => call.step === "developer_build");
  expect(first.text).toContain(`${skill}: How we greet`);
  expect(first.text).toContain("Last time the tests were slow.");
  expect(first.text).not.toContain("Always bow.");
  expect(second.lastResults[0]).toContain("Always bow.");
  expect(callsOf(project, "qa_validation")[0].text).not.toContain("Last time");
  expect(git(project.repo, "diff", "--name-only", "main", json.commit)).toBe("greeting.txt");
});
