import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { taskOrIssue } from "../issue-task.ts";
import { readTextArgument } from "../read-text-argument.ts";
import { runOptionsOf, withWorkFlags } from "../work-flags.ts";

export function addDo(program: Command): void {
  withWorkFlags(program.command("do"))
    .description("turn a request into tested commits on a new branch")
    .argument("<task...>", "what you want done, a GitHub issue ('#12' or its URL), or - to read it from standard input")
    .addHelpText(
      "after",
      examples('tightship do "Add a --quiet flag" --cap 2', "tightship do - --stance frugal < task.md"),
    )
    .action(async (words: string[], _flags, command: Command) => {
      const invocation = invocationOf(command);
      const { cwd } = invocation;
      const task = await taskOrIssue(invocation, await readTextArgument(words.join(" ")));
      const { follow } = await import("../follow.ts");
      await follow(invocation, { type: "do", ...task, cwd, options: runOptionsOf(command) });
    });
}
