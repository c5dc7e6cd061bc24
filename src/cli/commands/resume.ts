import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { count, runOptionsOf, withWorkFlags } from "../work-flags.ts";

export function addResume(program: Command): void {
  withWorkFlags(program.command("resume"))
    .description("continue stopped work, with the options that it had")
    .argument("[id]", "the work (default: the newest that is unfinished)")
    .option("--rounds <n>", "rounds to add to a squad (default: 1, if it has none left)", count)
    .addHelpText("after", examples("tightship resume", "tightship resume r-7k3m9x --cap 10"))
    .action(async (id: string | undefined, { rounds }, command: Command) => {
      const invocation = invocationOf(command);
      const { follow } = await import("../follow.ts");
      await follow(invocation, { type: "resume", id, rounds, options: runOptionsOf(command) });
    });
}
