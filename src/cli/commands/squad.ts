import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { count, runOptionsOf, withWorkFlags } from "../work-flags.ts";

export function addSquad(program: Command): void {
  const squad = withWorkFlags(program.command("squad"))
    .description("build a project from its prompt.txt, in rounds")
    .option("--project <dir>", "the folder that holds prompt.txt: an empty one, or a repository", ".")
    .option("--profile <name>", "the team (default: the project's only profile, or else mvp-team)")
    .option("--rounds <n>", "the most rounds (default: the profile's)", count)
    .addHelpText(
      "after",
      examples("tightship squad --project todo-cli", "tightship squad --project shop --profile full-stack --rounds 8"),
    )
    .action(async ({ project, profile, rounds }, command: Command) => {
      const options = runOptionsOf(command);
      await (await import("../squad-run.ts")).runSquad(command, { project, profile, rounds, options });
    });
  squad
    .command("profiles")
    .description("list the project's profiles and the built-in ones")
    .addHelpText("after", examples("tightship squad profiles --project todo-cli"))
    .action(async (_flags, command: Command) =>
      (await import("../squad-profiles.ts")).listProfiles(invocationOf(command), squad.opts().project),
    );
}
