import { type Command, Option } from "commander";
import { PRESETS } from "../../benchmark/presets.ts";
import { examples, invocationOf } from "../invocation.ts";
import { count, dollars, oneOf, positive } from "../work-flags.ts";

const KEEP = ["none", "failures", "all"];

export function addBenchmark(program: Command): void {
  const presets = Object.keys(PRESETS);
  program
    .command("benchmark")
    .description("measure what a setting saves")
    .addHelpText("after", examples("tightship benchmark sprint-ab"))
    .command("sprint-ab")
    .description("run the same sprint under two configurations, on scripted answers unless --live, and compare them")
    .addOption(
      new Option("--preset <name>", `the arms: ${presets.join(" or ")} (default: compaction)`)
        .argParser(oneOf(presets))
        .conflicts(["a", "b"]),
    )
    .option("--a <stance|file>", "the first arm: a stance, or a config file to lay over the base")
    .option("--b <stance|file>", "the second arm")
    .option("--runtime-config <path>", "the base config: a file or a workspace (default: yours if live, else none)")
    .option("--live", "use your own models, which costs money and needs --cap")
    .option("--cap <usd>", "the most that all runs together may cost", dollars)
    .option("--tasks <dir>", "your own tasks, each with hidden tests")
    .option("--repetitions <n>", "runs of each task in each arm", count, 1)
    .option("--max-invocations <n>", "the most model calls in one run", count, 300)
    .option("--call-timeout-seconds <n>", "the longest that one call may take", positive, 300)
    .option("--run-timeout-seconds <n>", "the longest that one run may take", positive, 1800)
    .addOption(
      new Option("--keep-workspaces [which]", `the runs whose folders stay: ${KEEP.join(", ")}`)
        .preset("all")
        .default("failures")
        .argParser(oneOf(KEEP)),
    )
    .option("--rate-card-file <file>", "YAML or JSON with rate_cards, as under telemetry in the config")
    .option("--output-dir <dir>", "where the report's folder goes (default: the workspace)")
    .option("--no-sandbox", "run commands with your own access, which also leaves the hidden tests in reach")
    .addHelpText(
      "after",
      `${examples(
        "tightship benchmark sprint-ab",
        "tightship benchmark sprint-ab --preset teams-runtime",
        "tightship benchmark sprint-ab --a frugal --b balanced --live --cap 20 --repetitions 3",
      )}\n\nExits 0 if the arms are comparable, 1 if the result is inconclusive, and 2 if nothing could be run.`,
    )
    .action(async (flags, command: Command) =>
      (await import("../benchmark-run.ts")).runBenchmark(invocationOf(command), flags),
    );
}
