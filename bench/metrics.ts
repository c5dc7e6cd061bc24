import { execFileSync } from "node:child_process";
import { tool } from "../src/scripted/by-step.ts";
import { CLI } from "../test/support/cli.ts";
import { fillHistory } from "../test/support/history.ts";
import { smallProject, team } from "../test/support/small-project.ts";
import { type Figure, timeOf } from "./figure.ts";

/**
 * Whole processes, each the median of 9 runs. The ledger is one scripted request of 25 calls, copied to make a year of
 * 4,000 requests. `metrics` alone reads the last 24 hours of it, and `--hours 9000` all of it.
 */

export async function run(): Promise<Figure[]> {
  const usual = team();
  const developer_build = (call) =>
    call.turn < 20 ? tool("search", { pattern: `word${call.turn}` }) : usual({ ...call, turn: call.turn - 20 });
  const project = await smallProject({ developer_build });
  await fillHistory(project, 4_000);
  const [{ rows }] = project.query("SELECT count(*) AS rows FROM ledger");
  const time = (...args) => timeOf(() => execFileSync(process.execPath, args, { cwd: project.repo, env: project.env }));
  const node = await time("-e", "0");
  const among = `among ${rows.toLocaleString("en")} calls`;
  return [
    {
      name: `metrics ${among}`,
      value: (await time(CLI, "metrics")) / node,
      unit: "x node -e 0",
      target: { atMost: 3.5 },
    },
    { name: "metrics of them all, by role", value: await time(CLI, "metrics", "--hours", "9000"), unit: "ms" },
    {
      name: "metrics of them all, by day",
      value: await time(CLI, "metrics", "--hours", "9000", "--by", "day"),
      unit: "ms",
    },
    { name: `estimate ${among}`, value: await time(CLI, "estimate"), unit: "ms" },
  ];
}
