import { execFileSync } from "node:child_process";
import { MODEL } from "../test/support/cli.ts";
import { fillHistory } from "../test/support/history.ts";
import { SIZES, sizedProject } from "../test/support/sized-project.ts";
import { type Figure, timeOf } from "./figure.ts";

/** Whole processes, with no daemon and no sandbox. Those that call a model get instant scripted answers. */

const LOOKING = ["status", "list", "backlog list", "metrics"];

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { name, requests, files } of SIZES) {
    const project = await sizedProject(files);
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
