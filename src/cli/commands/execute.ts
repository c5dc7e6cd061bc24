import { type Command, InvalidArgumentError } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { positive, runOptionsOf } from "../work-flags.ts";

function parameter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be NAME=VALUE.");
  return { ...earlier, [name]: value };
}

export function addExecute(program: Command): void {
  program
    .command("execute")
    .description("run one of the config's `actions` on HEAD, and exit with its status")
    .argument("<action>", "its name")
    .option("--param <name=value>", "fills a {name} slot (repeatable)", parameter)
    .option("--step-timeout <seconds>", "the longest that it may run", positive)
    .option("--no-sandbox", "run it with your own access")
    .addHelpText("after", examples("tightship execute one_test --param target=test/login.js"))
    .action(async (name: string, { param: params }: { param?: Record<string, string> }, command: Command) => {
      const invocation = invocationOf(command);
      const { cwd } = invocation;
      await (await import("../follow.ts")).follow(invocation, {
        type: "execute",
        name,
        params,
        cwd,
        options: runOptionsOf(command),
      });
    });
}
