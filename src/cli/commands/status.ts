import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { showWork } from "./show.ts";

export function addStatus(program: Command): void {
  program
    .command("status")
    .description("what is running, what waits for you, and recent spend")
    .option("--request-id <id>", "one piece of work, as `show` prints it")
    .addHelpText("after", examples("tightship status", "tightship status --json"))
    .action(async (flags: { requestId?: string }, command: Command) => {
      const invocation = invocationOf(command);
      if (flags.requestId) return showWork(invocation, flags.requestId);
      const [{ look }, { statusText, viewStatus }] = await Promise.all([
        import("../look.ts"),
        import("../../ui/status-view.ts"),
      ]);
      const status = await look(invocation, (store, writer) => viewStatus(store, writer, Date.now()));
      invocation.print(status, () => statusText(status));
    });
}
