import type { Command } from "commander";
import { indent, plain } from "../../ui/text.ts";
import { examples, invocationOf } from "../invocation.ts";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check git, the sandbox, the models and the gates, with no model call")
    .addHelpText("after", examples("tightship doctor"))
    .action(async (_flags, command: Command) => {
      const invocation = invocationOf(command);
      const checks = await (await import("../checkup.ts")).checkUp(invocation);
      const ok = checks.every((check) => check.ok);
      invocation.print({ ok, checks }, () =>
        checks
          .map(
            ({ ok, name, detail }) =>
              `${ok ? "✓" : "✗"} ${plain(name).padEnd(11)} ${indent(detail, " ".repeat(14)).trimStart()}`,
          )
          .join("\n"),
      );
      process.exitCode = ok ? 0 : 2;
    });
}
