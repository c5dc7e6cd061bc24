import { execFileSync } from "node:child_process";
import { once as nextEvent } from "node:events";
import { join } from "node:path";
import { submit } from "../src/scripted/by-step.ts";
import { MODEL } from "../test/support/cli.ts";
import { tempDir, writeFiles } from "../test/support/git.ts";
import { fillHistory } from "../test/support/history.ts";
import { SIZES, sizedProject } from "../test/support/sized-project.ts";
import { PASS, write } from "../test/support/small-project.ts";
import { type Figure, timeOf } from "./figure.ts";

/**
 * Whole processes, with no sandbox. Those that call a model get instant scripted answers. A command that can be repeated
 * is timed as the median of several runs after one that warms up, and any other once.
 */

const LOOKING = ["status", "list", "backlog list", "metrics"];
const QUESTION = submit({ outcome: "block", summary: "Which world?" });
const SQUAD = {
  squad_pm: [submit()],
  squad_engineer: [write("greeting.txt", "hello squad\n"), submit()],
  squad_architect: [submit()],
  squad_qa: [PASS],
};

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const size of SIZES) figures.push(...(await figuresFor(size)));
  return figures;
}

async function figuresFor({ name: size, requests, files }): Promise<Figure[]> {
  let verdict = PASS;
  const project = await sizedProject(files, {
    ...SQUAD,
    sourcer: [submit({ goal_met: true })],
    qa_validation: () => verdict,
  });
  const times = {};
  async function command(line: string, exitCode = 0) {
    const { code, stdout, stderr } = await project.run(...line.split(" "));
    if (code !== exitCode) throw new Error(`${line}: ${stdout}${stderr}`);
    return stdout;
  }
  async function once(label: string, line = label, exitCode = 0) {
    const start = performance.now();
    const output = await command(line, exitCode);
    times[label] = performance.now() - start;
    return output;
  }
  async function repeated(label: string, line = label) {
    times[label] = await timeOf(() => command(line), 3);
  }

  const greet = `do Greet --json --model ${MODEL}`;
  await once("do, the first in a repository", greet);
  const { id, delivery } = await fillHistory(project, requests);

  const node = await timeOf(() => execFileSync(process.execPath, ["-e", "0"], { env: project.env }), 15);
  const figures: Figure[] = [{ name: `node -e 0, ${size}`, value: node, unit: "ms" }];
  for (const line of LOOKING) {
    const value = (await timeOf(() => command(line))) / node;
    figures.push({ name: `${line}, ${size}`, value, unit: "x node -e 0", target: { atMost: 3.5 } });
  }

  await repeated("show", `show ${id}`);
  await repeated("show --diff", `show ${id} --diff`);
  await repeated("backlog add", "backlog add Something");
  await repeated("estimate");
  await repeated("doctor");
  await repeated("review", `review main..${delivery.branch} --fresh --model ${MODEL}`);
  await repeated("do", greet);

  verdict = QUESTION;
  const [first, second] = [JSON.parse(await command(greet, 1)), JSON.parse(await command(greet, 1))];
  verdict = PASS;
  await once("reply", `reply ${first.id} This one`);
  await once("cancel", `cancel ${second.id}`);
  await once("sprint start", `sprint start --milestone Greet --yes --wait --model ${MODEL}`);
  await repeated("sprint status");
  await once("goal start", `goal start --objective Greet --wait --model ${MODEL}`);
  project.configure({ actions: { nothing: { command: ["true"] } } });
  await once("execute", "execute nothing");
  const backup = join(tempDir(), "backup");
  await once("backup", `backup ${backup}`);
  await once("restore", `restore ${backup} --workspace-root ${tempDir()}`);
  await once("init");
  await repeated("config role set", "config role set --agent developer --reasoning low");
  await once("start", `start --model ${MODEL}`);
  await once("dashboard");
  await once("restart");
  const since = performance.now();
  await nextEvent(project.start("watch").child.stdout, "data");
  times["watch, to its first line"] = performance.now() - since;
  await once("stop");
  writeFiles(project.repo, { "prompt.txt": "Greet the squad." });
  await once("squad", `squad --project . --model ${MODEL}`);

  return [
    ...figures,
    ...Object.entries(times).map(([label, value]) => ({ name: `${label}, ${size}`, value, unit: "ms" })),
  ];
}
