import { inputTokens } from "../src/cost/usage.ts";
import { submit } from "../src/scripted/by-step.ts";
import { MODEL, openProject } from "../test/support/cli.ts";
import { makeRepo } from "../test/support/git.ts";
import { SMALL_FILES, team } from "../test/support/small-project.ts";
import { independentTodos, requirementFlags } from "../test/support/sprint-team.ts";
import { type Figure, median } from "./figure.ts";

/**
 * Whole sprints through the built CLI, from its start to its exit, on scripted answers, with no sandbox and the gate
 * `true`. Each todo takes two calls to build, one to review and one to validate. Each role reports about 60 tokens.
 */

const SUMMARY =
  "Checked the files that the todo names and the code around them. The change is local, follows the conventions of " +
  "the folder, and needs no new dependency. Each acceptance criterion has a test, and the existing tests are " +
  "unchanged. Nothing else in the repository refers to these files.";

async function sprint(todos: number, flags: string[], delayMs = 0) {
  const answer = team({ ...independentTodos(todos), research_initial: [submit()] });
  async function script(call) {
    const { tools } = await answer(call);
    return {
      delayMs,
      tools: tools.map((tool) =>
        tool.name === "submit" ? { ...tool, input: { ...tool.input, summary: SUMMARY } } : tool,
      ),
    };
  }
  const project = await openProject({ repo: makeRepo(SMALL_FILES), script });
  const start = performance.now();
  const { json } = await project.run(
    "sprint",
    "start",
    "--yes",
    "--wait",
    "--json",
    "--gate",
    "true",
    "--model",
    MODEL,
    ...requirementFlags(todos),
    ...flags,
  );
  const seconds = (performance.now() - start) / 1000;
  if (json.status !== "completed") throw new Error(json.reason);
  const first = project.server.calls.filter((call) => call.turn === 0);
  return { seconds, steps: json.steps.length, tokens: first.reduce((sum, call) => sum + inputTokens(call.usage), 0) };
}

export async function run(): Promise<Figure[]> {
  const frugal = await sprint(5, ["--stance", "frugal"]);
  const runs = [];
  for (let count = 0; count < 5; count++) runs.push(await sprint(5, []));
  const [one, four] = [await sprint(8, ["--parallel", "1"], 1_000), await sprint(8, ["--parallel", "4"], 1_000)];
  return [
    {
      name: "Model steps, 5 low-risk todos",
      value: runs[0].steps,
      unit: "steps",
      baseline: 31,
      target: { atMost: 17 },
    },
    { name: "The same under frugal", value: frugal.steps, unit: "steps", baseline: 31, target: { atMost: 12 } },
    {
      name: "Tokens in those steps' first requests",
      value: runs[0].tokens,
      unit: "tokens",
      baseline: 135_614,
      target: { atMost: 45_000 },
    },
    {
      name: "Wall time of that sprint",
      value: median(runs.map(({ seconds }) => seconds)),
      unit: "s",
      baseline: 8.25,
      target: { atMost: 2.7 },
    },
    { name: "8 todos at 1 s a call, one at a time", value: one.seconds, unit: "s" },
    {
      name: "Speed-up with 4 at a time",
      value: one.seconds / four.seconds,
      unit: "x",
      baseline: 1,
      target: { atLeast: 3 },
    },
  ];
}
