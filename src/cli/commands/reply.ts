import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { readTextArgument } from "../read-text-argument.ts";
import { runOptionsOf, withWorkFlags } from "../work-flags.ts";

export function addReply(program: Command): void {
  withWorkFlags(program.command("reply"))
    .description("answer a role's question, or steer blocked work, and continue it")
    .argument("<id>", "the work")
    .argument("<text...>", "your answer, or - to read it from standard input")
    .addHelpText("after", examples('tightship reply r-7k3m9x "Keep the old flag as an alias"'))
    .action(async (id: string, words: string[], _flags, command: Command) => {
      const invocation = invocationOf(command);
      const answer = await readTextArgument(words.join(" "));
      const { follow } = await import("../follow.ts");
      await follow(invocation, { type: "resume", id, answer, options: runOptionsOf(command, invocation.env) });
    });
}
