import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";

export function addCancel(program: Command): void {
  program
    .command("cancel")
    .description("end work for good; nothing unreviewed is delivered")
    .argument("<id>", "the work")
    .addHelpText("after", examples("tightship cancel r-7k3m9x"))
    .action(async (id: string, _flags, command: Command) => {
      await (await import("../follow.ts")).halt(invocationOf(command), { type: "cancel", id });
    });
}
