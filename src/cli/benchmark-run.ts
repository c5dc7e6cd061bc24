import { join } from "node:path";
import type { BenchmarkOptions } from "../benchmark/plan.ts";
import { reportText } from "../benchmark/report-text.ts";
import { sprintAb } from "../benchmark/sprint-ab.ts";
import { plain } from "../ui/text.ts";
import type { Invocation } from "./invocation.ts";
import { untilSignal } from "./signals.ts";

export async function runBenchmark(
  { cwd, env, workspace, say, print }: Invocation,
  flags: Omit<BenchmarkOptions, "cwd" | "env" | "workspace">,
): Promise<void> {
  const stop = new AbortController();
  const running = sprintAb({ ...flags, cwd, env, workspace, signal: stop.signal, say: (text) => say(plain(text)) });
  if (await untilSignal(running)) stop.abort();
  const { report, folder } = await running;
  print(
    { ...report, folder },
    () => `\n${reportText(report)}\n\nThe report is ${join(folder, "report.md")}, with JSON beside it.`,
  );
  if (report.verdict === "inconclusive") process.exitCode = 1;
}
