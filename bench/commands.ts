import { execFileSync } from "node:child_process";
import { submit } from "../src/scripted/by-step.ts";
import { MODEL } from "../test/support/cli.ts";
import { fillHistory } from "../test/support/history.ts";
import { smallProject } from "../test/support/small-project.ts";
import { type Figure, timeOf } from "./figure.ts";

/** Whole processes, with no daemon and no sandbox. Those that call a model get instant scripted answers. */

const SIZES = [
  { name: "small", requests: 1, files: 0 },
  { name: "usual", requests: 1_000, files: 5_000 },
  { name: "large", requests: 10_000, files: 50_000 },
];
const LOOKING = ["status", "list", "backlog list", "metrics"];
const LENSES = Object.fromEntries(
  ["correctness", "security", "coverage", "description"].map((name) => [`lens_${name}`, [submit()]]),
);

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { name, requests, files } of SIZES) {
    const sources = Array.from({ length: files }, (_, n) => [
      `src/${n % 250}/file-${n}.js`,
      `export const value = ${n};\n`,
    ]);
    const project = await smallProject(LENSES, { files: Object.fromEntries(sources) });
    const { id, delivery } = await fillHistory(project, requests);
    async function time(command: string, runs: number) {
      return timeOf(async () => {
        const { code, stderr } = await project.run(...command.split(" "));
        if (code !== 0) throw new Error(`${command}: ${stderr}`);
      }, runs);
    }

    const node = await timeOf(() => execFileSync(process.execPath, ["-e", "0"], { env: project.env }), 15);
    for (const command of LOOKING) {
      figures.push({
        name: `${command}, ${name}`,
        value: (await time(command, 9)) / node,
        unit: "x node -e 0",
        target: { atMost: 3.5 },
      });
    }
    const others = [
      `show ${id}`,
      "backlog add Something",
      "estimate",
      "doctor",
      `review main..${delivery.branch} --fresh --model ${MODEL}`,
      `do Greet --model ${MODEL}`,
    ];
    for (const command of others) {
      const label = command.startsWith("backlog") ? "backlog add" : command.split(" ")[0];
      figures.push({ name: `${label}, ${name}`, value: await time(command, label === "do" ? 1 : 3), unit: "ms" });
    }
  }
  return figures;
}
