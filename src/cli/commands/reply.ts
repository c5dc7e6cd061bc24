import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { readTextArgument } from "../read-text-argument.ts";
import { count, runOptionsOf, withWorkFlags } from "../work-flags.ts";

export function addReply(program: Command): void {
  withWorkFlags(program.command("reply"))
    .description("answer a role's question, or steer blocked work, and continue it")
    .argument("<id>", "the work, or a blocked backlog item")
    .argument("<text...>", "your answer, or - to read it from standard input")
    .option("--todo <n>", "the todo to answer, where several are blocked (default: the first that asked)", count)
    .addHelpText("after", examples('tightship reply r-7k3m9x "Keep the old flag as an alias"'))
    .action(async (id: string, words: string[], { todo }: { todo?: number }, command: Command) => {
      const invocation = invocationOf(command);
      const answer = await readTextArgument(words.join(" "));
      const { follow } = await import("../follow.ts");
      await follow(invocation, { type: "resume", id, answer, todo, options: runOptionsOf(command) });
    });
}
