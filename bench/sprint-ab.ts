import { FAMILIES } from "../src/cost/families.ts";
import { scratchEnv, startCli } from "../test/support/cli.ts";
import { tempDir, writeFiles } from "../test/support/git.ts";
import type { Figure } from "./figure.ts";

/**
 * `tightship benchmark sprint-ab` on its built-in task and scripted answers, at list prices, as billed by the server.
 * Anthropic caches nothing for a client that sends no cache controls. OpenAI caches by itself, which is nearer to what
 * teams_runtime gets through codex, so both are given.
 */

async function bills(family: string, preset: string) {
  const cwd = tempDir();
  writeFiles(cwd, { "models.yaml": JSON.stringify({ models: FAMILIES[family] }) });
  const args = ["benchmark", "sprint-ab", "--json", "--preset", preset, "--runtime-config", "models.yaml"];
  const { code, json } = await startCli(args, { cwd, env: scratchEnv() }).done;
  if (code !== 0) throw new Error(JSON.stringify(json.doubts ?? json.reason));
  const [baseline, value] = json.runs.map(({ accounts }) => accounts.server.usd);
  return { baseline, value, unit: "USD" };
}

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const family of ["anthropic", "openai"]) {
    const bill = await bills(family, "teams-runtime");
    figures.push(
      { name: `A sprint on ${family}, against teams_runtime's policy`, ...bill },
      { name: "Times cheaper", value: bill.baseline / bill.value, unit: "x", baseline: 1, target: { atLeast: 2 } },
    );
  }
  return [...figures, { name: "Compaction on against off, on anthropic", ...(await bills("anthropic", "compaction")) }];
}
