import { openTeam } from "../src/index.ts";
import { submit } from "../src/scripted/by-step.ts";
import { MODEL } from "../test/support/cli.ts";
import { fillHistory } from "../test/support/history.ts";
import { SIZES, sizedProject } from "../test/support/sized-project.ts";
import { PASS } from "../test/support/small-project.ts";
import { type Figure, median, timeOf } from "./figure.ts";

/**
 * The library's calls in this process, with no daemon, no sandbox and instant scripted answers. Each workspace has
 * run a request before, so its clone exists. `request`, `resume` and `review` are timed once each, after a pass on the
 * small workspace has loaded the modules. `resume` answers QA's question, and then commits and delivers. `view` is
 * called at each update of all three, which is when it has something to read.
 */

const OPTIONS = { model: MODEL, sandbox: false };
const QUESTION = submit({ outcome: "block", summary: "Which world?" });

export async function run(): Promise<Figure[]> {
  await figuresFor(SIZES[0]);
  const figures: Figure[] = [];
  for (const size of SIZES) figures.push(...(await figuresFor(size)));
  return figures;
}

async function figuresFor({ name, requests, files }): Promise<Figure[]> {
  let verdict = PASS;
  const project = await sizedProject(files, { qa_validation: () => verdict });
  await fillHistory(project, requests);
  const open = () => openTeam({ cwd: project.repo, env: project.env });
  const times = { "openTeam and close": await timeOf(async () => (await open()).close(), 5) };

  const team = await open();
  const views = [];
  team.subscribe(() => {
    const start = performance.now();
    team.view();
    views.push(performance.now() - start);
  });
  async function timed(call, start) {
    const since = performance.now();
    const work = await start();
    times[call] = performance.now() - since;
    if (work.status !== "completed") throw new Error(`${call}: ${work.reason}`);
    return work;
  }
  try {
    const { branch } = await timed("request", () => team.request("Greet the world", OPTIONS));
    await timed("review", () => team.review({ ...OPTIONS, range: `main..${branch}` }));
    verdict = QUESTION;
    const { id, cause } = await team.request("Greet the world", OPTIONS);
    if (cause !== "question") throw new Error(`${id} did not wait for an answer`);
    verdict = PASS;
    await timed("resume", () => team.resume(id, { answer: "This one" }));
  } finally {
    await team.close();
  }
  return Object.entries({ ...times, view: median(views), "view, slowest": Math.max(...views) }).map(
    ([call, value]) => ({ name: `${call}, ${name}`, value, unit: "ms" }),
  );
}
