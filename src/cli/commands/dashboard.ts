import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { count } from "../work-flags.ts";

export function addDashboard(program: Command): void {
  program
    .command("dashboard")
    .description("get a link to a live page of the team's work and spend")
    .option("--port <port>", "where it listens, on 127.0.0.1 (default: dashboard.port, or any free one)", count)
    .addHelpText("after", examples("tightship dashboard", "tightship dashboard --port 4870"))
    .action(async ({ port }: { port?: number }, command: Command) =>
      (await import("../run-dashboard.ts")).runDashboard(invocationOf(command), port),
    );
}
