import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { checkoutState, MODEL, openProject } from "./support/cli.ts";
import { git, makeRepo } from "./support/git.ts";
import { npmEnv, tapePasses, unpack } from "./support/minimist.ts";
import { team, todo, write } from "./support/small-project.ts";
import { perTodo, todoOf } from "./support/sprint-team.ts";

const check = (name, assertion) =>
  write(`test/${name}.js`, `require('tape')('${name}', function (t) {\n  ${assertion};\n  t.end();\n});\n`);
const retitle = (suffix) => tool("bash", { command: `sed -i '1s/.*/# minimist: ${suffix}/' readme.markdown` });

const TODOS = [
  {
    title: "List the flags",
    turns: [
      write("flags.js", "module.exports = function (argv) { return Object.keys(require('./')(argv)).slice(1); };\n"),
      check("flags", "t.deepEqual(require('../flags')(['-a']), ['a'])"),
    ],
  },
  {
    title: "Count the flags",
    depends_on: [1],
    turns: [
      write("count.js", "module.exports = function (argv) { return require('./flags')(argv).length; };\n"),
      check("count", "t.equal(require('../count')(['-ab']), 2)"),
    ],
  },
  {
    title: "Say that it is small",
    turns: [retitle("small")],
    revision: [
      tool("bash", { command: "sed -i '/^<<<<<<< /,/^>>>>>>> /c # minimist: small and safe' readme.markdown" }),
    ],
  },
  {
    title: "Say that it is safe",
    turns: [retitle("safe")],
    revision: [
      tool("bash", { command: "sed -i '/^<<<<<<< /,/^>>>>>>> /c # minimist: small and safe' readme.markdown" }),
    ],
  },
  {
    title: "Keep an index of the examples",
    turns: [
      write("examples.json", '["parse.js"]\n'),
      check(
        "examples",
        "t.deepEqual(require('fs').readdirSync(__dirname + '/../example'), require('../examples.json'))",
      ),
    ],
    revision: [write("examples.json", '["help.js", "parse.js"]\n')],
  },
  {
    title: "Add an example of --help",
    turns: [write("example/help.js", "console.log(require('../')(['--help']).help);\n")],
    revision: [write("examples.json", '["help.js", "parse.js"]\n')],
  },
];

test("six todos with a dependency, a conflict and a pair that fails only together end on a green branch, fully traced", async () => {
  const repo = makeRepo({}, unpack("minimist@1.2.6"));
  const before = checkoutState(repo);
  const todos = TODOS.map(({ title, depends_on = [] }, index) =>
    todo({ title, depends_on, files: [], requirements: [index + 1] }),
  );
  const script = team({
    planner_draft: [submit({ todos })],
    developer_build: perTodo((number) => [...TODOS[number - 1].turns, submit({ summary: TODOS[number - 1].title })]),
    developer_revision: perTodo((number) => [...TODOS[number - 1].revision, submit()]),
  });
  const project = await openProject({ repo, script, env: npmEnv() });
  const requirements = TODOS.flatMap(({ title }) => ["--requirement", title]);

  const { code, json } = await project.run(
    "sprint",
    "start",
    "--milestone",
    "Helpers",
    ...requirements,
    "--yes",
    "--wait",
    "--parallel",
    "6",
    "--json",
    "--model",
    MODEL,
  );

  expect([json.status, code]).toEqual(["completed", 0]);
  expect(git(repo, "rev-list", "--count", `main..${json.branch}`)).toBe("6");
  expect(tapePasses(repo, json.branch)).toBe(true);
  expect(git(repo, "show", `${json.branch}:readme.markdown`)).toMatch(/^# minimist: small and safe\n/);
  expect(checkoutState(repo)).toEqual(before);

  const opening = (step) => project.server.calls.filter((call) => call.step === step && call.turn === 0);
  const [conflict, redMerge] = opening("developer_revision").sort((a, b) => todoOf(a) - todoOf(b));
  expect(opening("developer_revision")).toHaveLength(2);
  expect(conflict.text).toContain("Resolve the conflicts in readme.markdown");
  expect(redMerge.text).toContain("Together they fail");
  expect(opening("qa_validation").map(todoOf).sort()).toEqual(
    [1, 2, 3, 4, 5, 6, todoOf(conflict), todoOf(redMerge)].sort(),
  );

  const report = readFileSync(join(project.root, "shared_workspace", "sprints", json.id, "report.md"), "utf8");
  for (const [index, { title }] of TODOS.entries()) {
    const commit = git(repo, "log", "--format=%H", "--fixed-strings", `--grep=${title}`, json.branch);
    expect(report).toContain(`| ${index + 1}. ${title} | Met | ${index + 1} | ${commit.slice(0, 7)} |`);
  }
}, 600_000);
