import { PRESETS } from "../src/benchmark/presets.ts";
import { scratchEnv, startCli } from "../test/support/cli.ts";
import { tempDir, writeFiles } from "../test/support/git.ts";
import type { Figure } from "./figure.ts";

/**
 * `tightship benchmark sprint-ab` on its built-in task and scripted answers, billed by the server at Anthropic's list
 * prices. The teams-runtime preset is never cached, while teams_runtime itself gets whatever caching its CLI does. So
 * the same policy is also measured with all of Tightship's caching, which is the harder baseline.
 */

async function bills(...flags: string[]) {
  const cwd = tempDir();
  writeFiles(cwd, { "cached.yaml": JSON.stringify({ ...PRESETS["teams-runtime"][0].settings, prompt_cache: true }) });
  const args = ["benchmark", "sprint-ab", "--json", ...flags];
  const { code, json } = await startCli(args, { cwd, env: scratchEnv() }).done;
  if (code !== 0) throw new Error(JSON.stringify(json.doubts ?? json.reason));
  const [baseline, value] = json.runs.map(({ accounts }) => accounts.server.usd);
  return { baseline, value, unit: "USD" };
}

function against(policy: string, bill: Required<Pick<Figure, "baseline" | "value" | "unit">>): Figure[] {
  return [
    { name: `A sprint, against ${policy}`, ...bill },
    { name: "Times cheaper", value: bill.baseline / bill.value, unit: "x", baseline: 1, target: { atLeast: 2 } },
  ];
}

export async function run(): Promise<Figure[]> {
  return [
    ...against("teams_runtime's policy", await bills("--preset", "teams-runtime")),
    ...against("that policy with caching", await bills("--a", "cached.yaml", "--b", "balanced")),
    { name: "Compaction on against off, after 50 events", ...(await bills()) },
  ];
}
