import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("watch the team fix a small project, with scripted model answers and no key")
    .addHelpText("after", examples("tightship demo"))
    .action(async (_flags, command: Command) => {
      await (await import("../run-demo.ts")).runDemo(invocationOf(command));
    });
}
