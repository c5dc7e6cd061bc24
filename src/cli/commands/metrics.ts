import type { Command } from "commander";
import { UsageError } from "../../errors.ts";
import { GROUPINGS, type Grouping } from "../../store/metrics.ts";
import { examples, invocationOf } from "../invocation.ts";
import { oneOf, positive } from "../work-flags.ts";

interface Flags {
  hours?: number;
  requestId?: string;
  sprintId?: string;
  agent?: string;
  by: Grouping;
  csv?: boolean;
}

const name = (value: string) => value.trim().toLowerCase();

export function addMetrics(program: Command): void {
  program
    .command("metrics")
    .description("calls, tokens, dollars and time from the ledger, and what looks wasteful")
    .option("--hours <n>", "how far back (default: 24, or all of the work that an id names)", positive)
    .option("--request-id <id>", "only this work, or this todo of a sprint, such as s-7k3m9x-t2", name)
    .option("--sprint-id <id>", "only this sprint", name)
    .option("--agent <role>", "only this role's calls", name)
    .option("--by <grouping>", GROUPINGS.join(", "), oneOf(GROUPINGS), "role")
    .option("--csv", "print the groups as CSV")
    .addHelpText("after", examples("tightship metrics --by step", "tightship metrics --hours 720 --by day --csv"))
    .action(async (flags: Flags, command: Command) => {
      const invocation = invocationOf(command);
      if (flags.csv && invocation.json) throw new UsageError("Choose one of --csv and --json.");
      const { requestId: request, sprintId: sprint, agent: role, hours = request || sprint ? undefined : 24 } = flags;
      const since = hours && Math.max(Math.floor(Date.now() - hours * 3_600_000), 0);
      const [{ look }, { viewMetrics }, { metricsCsv, metricsText }] = await Promise.all([
        import("../look.ts"),
        import("../../ui/metrics-view.ts"),
        import("../../ui/metrics-text.ts"),
      ]);
      const view = await look(invocation, (store) => viewMetrics(store, { since, request, sprint, role }, flags.by));
      invocation.print(view, () => (flags.csv ? metricsCsv(view) : metricsText(view)));
    });
}
