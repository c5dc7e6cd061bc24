import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { hasCode, messageOf, TightshipError } from "../errors.ts";
import { plain } from "../ui/text.ts";
import { addBacklog } from "./commands/backlog.ts";
import { addBackup } from "./commands/backup.ts";
import { addBenchmark } from "./commands/benchmark.ts";
import { addCancel } from "./commands/cancel.ts";
import { addConfig } from "./commands/config.ts";
import { addDaemon } from "./commands/daemon.ts";
import { addDashboard } from "./commands/dashboard.ts";
import { addDemo } from "./commands/demo.ts";
import { addDo } from "./commands/do.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addEstimate } from "./commands/estimate.ts";
import { addExecute } from "./commands/execute.ts";
import { addGoal } from "./commands/goal.ts";
import { addInit } from "./commands/init.ts";
import { addList } from "./commands/list.ts";
import { addMetrics } from "./commands/metrics.ts";
import { addReply } from "./commands/reply.ts";
import { addResume } from "./commands/resume.ts";
import { addReview } from "./commands/review.ts";
import { addShow } from "./commands/show.ts";
import { addSprint } from "./commands/sprint.ts";
import { addSquad } from "./commands/squad.ts";
import { addStatus } from "./commands/status.ts";
import { addWatch } from "./commands/watch.ts";
import { addWorker } from "./commands/worker.ts";

const GROUPS: Record<string, ((program: Command) => void)[]> = {
  "Set-up:": [addDemo, addInit, addDoctor, addConfig, addBackup],
  "One request:": [addDo, addResume, addReply, addCancel],
  "Planned work:": [addBacklog, addSprint, addGoal, addExecute],
  "From a prompt:": [addSquad],
  "Review:": [addReview],
  "The daemon:": [addDaemon, addWorker],
  "Looking:": [addStatus, addList, addShow, addWatch, addDashboard, addMetrics, addEstimate, addBenchmark],
};

const program = new Command("tightship")
  .description(manifest.description)
  .version(manifest.version)
  .option("--workspace-root <dir>", "the workspace (default: found from the current folder)")
  .option("--json", "print one JSON value, with progress on standard error")
  .option("--verbose", "show the stack trace of an error")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of commands) add(program);
}
program.helpCommand(true);

// A reader that leaves early, such as `head`, must not end work that is being paid for.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (!hasCode(error, "EPIPE", "EIO")) throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  const { json, verbose } = program.opts();
  const usage = error instanceof CommanderError;
  process.exitCode = usage ? (error.exitCode === 0 ? 0 : 2) : error instanceof TightshipError ? error.exitCode : 1;
  if (!usage) console.error(verbose ? error : plain(messageOf(error)));
  if (json && process.exitCode !== 0) {
    const nothing = { id: null, branch: null, commit: null, steps: [], cost_usd: process.exitCode === 2 ? 0 : null };
    const reason = hasCode(error, "commander.help") ? "Name a command. See them with --help." : messageOf(error);
    console.log(JSON.stringify({ status: "failed", reason, ...nothing }, null, 2));
  }
}
