import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ensureWorkspace } from "../config/workspace.ts";
import { messageOf, TightshipError, UsageError } from "../errors.ts";
import { plural } from "../plural.ts";
import { remove, writeWhole } from "../repo/disk.ts";
import { duration } from "../ui/text.ts";
import { sum } from "./figures.ts";
import { type BenchmarkOptions, type Plan, planBenchmark } from "./plan.ts";
import { type BenchmarkReport, reportOf } from "./report.ts";
import { reportMarkdown } from "./report-text.ts";
import { measureRun } from "./run.ts";
import { ARMS, costText, isSolved, nameOfRun, outcomeText, type Run } from "./verdict.ts";

/** What would stop every later run too. */
const FINAL = ["cap", "auth", "quota", "interrupted"];

export async function sprintAb(
  options: BenchmarkOptions & { signal: AbortSignal; say(text: string): void },
): Promise<{ report: BenchmarkReport; folder: string }> {
  const { signal, say, keepWorkspaces } = options;
  const plan = await planBenchmark(options);
  const output = makeOutputFolder(options);
  const { live, tasks, repetitions } = plan;
  say(
    `${plural(2 * repetitions * tasks.length, "sprint")} on ${live ? "live models" : "scripted answers, at no cost"}.`,
  );
  for (const note of plan.notes) say(note);

  const runs: Run[] = [];
  for (const { arm, task, repetition } of inOrder(plan)) {
    if (signal.aborted) break;
    const spent = sum(runs.map(({ accounts: { ledger } }) => ledger.usd + ledger.held_usd));
    const cap = plan.cap === undefined ? undefined : Math.max(0, plan.cap - spent);
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "tightship-benchmark-")));
    const { config } = plan.arms[arm === "a" ? 0 : 1];
    // A kept run holds the hidden tests, and a solution.
    const hide = [...(config.sandbox.hide ?? []), output, ...runs.flatMap(({ kept }) => kept ?? [])];
    const settings = { config: { ...config, sandbox: { ...config.sandbox, hide } }, env: plan.env };
    const measured = await measureRun({ ...plan, task, settings, folder, cap, signal }).catch((cause) => {
      throw new TightshipError(`The run in ${folder} broke off: ${messageOf(cause)}`, { cause });
    });
    const failed = measured.outcome.sprint !== "completed" || !isSolved(measured);
    const keep = keepWorkspaces === "all" || (keepWorkspaces === "failures" && failed);
    const run = { arm, task: task.name, repetition, ...measured, kept: keep ? folder : null };
    runs.push(run);
    await save(output, reportOf(plan, runs));
    if (!keep) await remove(folder);
    const { calls_attempted, wall_ms } = run.figures;
    const size = `${plural(calls_attempted, "call")}, ${costText(run)}, ${duration(wall_ms)}`;
    say(`${nameOfRun(run)}: ${outcomeText(run)}; ${size}${keep ? `; kept in ${folder}` : ""}`);
    if (FINAL.includes(run.outcome.sprint)) break;
  }
  const report = reportOf(plan, runs);
  await save(output, report);
  return { report, folder: output };
}

/** The arms take turns at going first, since the second may find a provider's cache warm. */
function* inOrder({ tasks, repetitions }: Plan) {
  for (let repetition = 1; repetition <= repetitions; repetition++) {
    for (const [index, task] of tasks.entries()) {
      for (const arm of (repetition + index) % 2 === 1 ? ARMS : ARMS.toReversed()) yield { arm, task, repetition };
    }
  }
}

/** A new folder each time, so that no report that was paid for is written over. */
function makeOutputFolder({ cwd, outputDir, workspace }: BenchmarkOptions): string {
  if (outputDir === undefined) ensureWorkspace(workspace);
  const parent = outputDir === undefined ? join(workspace.machineDir, "benchmarks") : resolve(cwd, outputDir);
  try {
    mkdirSync(parent, { recursive: true });
    return mkdtempSync(join(parent, `sprint-ab-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}-`));
  } catch (cause) {
    throw new UsageError(`Cannot write the report: ${messageOf(cause)}. Name another --output-dir.`, { cause });
  }
}

async function save(folder: string, report: BenchmarkReport): Promise<void> {
  await writeWhole(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
  await writeWhole(join(folder, "report.md"), reportMarkdown(report));
}
