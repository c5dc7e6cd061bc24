import type { Command } from "commander";
import type { Command as TeamCommand } from "../../coordinator/commands.ts";
import { examples, invocationOf } from "../invocation.ts";
import { readTextArgument } from "../read-text-argument.ts";
import { count, repeated, runOptionsOf, withWorkFlags } from "../work-flags.ts";
import { showLatest } from "./show.ts";

interface StartFlags {
  milestone?: string;
  brief?: string;
  requirement?: string[];
  artifact?: string[];
  sourceRequestId?: string;
  yes?: boolean;
}

/** Without `--wait`, a daemon runs the work unwatched. With no daemon it runs here, as far as it can go by itself. */
export async function give(command: Command, order: TeamCommand): Promise<void> {
  await (await import("../follow.ts")).follow(invocationOf(command), order, { wait: command.opts().wait === true });
}

export function addSprint(program: Command): void {
  const sprint = program.command("sprint").description("plan and build several todos in parallel");
  sprint.addHelpText("after", examples('tightship sprint start --milestone "Login clean-up" --wait'));
  const working = (name: string, description: string, example: string) =>
    withWorkFlags(sprint.command(name))
      .description(description)
      .option("--wait", "show the sprint until it ends")
      .option("--parallel <n>", "todos that run at once", count)
      .addHelpText("after", examples(`tightship sprint ${example}`));

  working(
    "start",
    "research and plan a sprint; with no milestone it takes the top of the backlog",
    'start --milestone "Login clean-up" --requirement "One error message" --yes --wait',
  )
    .option("--milestone <text>", "what the sprint is for")
    .option("--brief <text>", "background and constraints")
    .option("--requirement <text>", "something that it must deliver (repeatable)", repeated)
    .option("--artifact <file>", "a file or URL for the planner (repeatable)", repeated)
    .option("--source-request-id <id>", "the request that prompted it")
    .option("--yes", "build the plan without waiting for confirmation")
    .action(async (flags: StartFlags, command: Command) => {
      const { milestone, requirement: requirements, sourceRequestId: source, yes } = flags;
      const { attachments, links } = (await import("../read-artifacts.ts")).readArtifacts(flags.artifact ?? []);
      const brief = [flags.brief, ...links.map((link) => `See ${link}`)].filter(Boolean).join("\n");
      await give(command, {
        type: "sprint_start",
        milestone,
        brief,
        requirements,
        attachments,
        source,
        yes,
        cwd: process.cwd(),
        options: runOptionsOf(command),
      });
    });
  working("confirm", "build the plan; to change it instead, use `tightship reply`", "confirm --wait").action(
    (_flags, command) => give(command, { type: "sprint_confirm", options: runOptionsOf(command) }),
  );
  sprint
    .command("add")
    .description("give the open sprint one more requirement")
    .argument("<text...>", "the requirement, or - to read it from standard input")
    .addHelpText("after", examples('tightship sprint add "The message is translated too"'))
    .action(async (words: string[], _flags, command: Command) =>
      give(command, { type: "sprint_require", text: await readTextArgument(words.join(" ")) }),
    );
  sprint
    .command("status")
    .description("the newest sprint's todos, requirements and cost")
    .addHelpText("after", examples("tightship sprint status"))
    .action((_flags, command: Command) => showLatest(invocationOf(command), "sprint"));
  sprint
    .command("stop")
    .description("end the running steps and close the sprint; what has landed stays")
    .addHelpText("after", examples("tightship sprint stop"))
    .action(async (_flags, command: Command) =>
      (await import("../follow.ts")).halt(invocationOf(command), { type: "sprint_stop" }),
    );
  working("restart", "take the newest sprint up again where it stopped", "restart --wait").action((_flags, command) =>
    give(command, { type: "resume", kind: "sprint", options: runOptionsOf(command) }),
  );
}
