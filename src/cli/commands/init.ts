import { existsSync } from "node:fs";
import { relative } from "node:path";
import type { Command } from "commander";
import { isAstray } from "../../config/workspace.ts";
import { plain } from "../../ui/text.ts";
import { examples, invocationOf } from "../invocation.ts";

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write the workspace's config and role notes; safe to repeat")
    .option("--reset", "start from the defaults, moving your files aside")
    .option("--refresh-prompts", "start the role notes afresh, moving yours aside")
    .option("--discord", "check a bot's token, fill in its ids and print its invite link")
    .option("--channel <id>", "with --discord: the channel for hand-offs and reports, by id or link")
    .addHelpText("after", examples("tightship init", "tightship init --discord"))
    .action(
      async (
        flags: { reset?: boolean; refreshPrompts?: boolean; discord?: boolean; channel?: string },
        command: Command,
      ) => {
        const invocation = invocationOf(command);
        const { workspace, cwd, print } = invocation;
        const astray = isAstray(workspace);
        const result = (await import("../../config/init.ts")).initWorkspace({ workspace, ...flags });
        const { importFolder } = await import("../../config/import-backlog.ts");
        const { notes } = existsSync(importFolder(workspace))
          ? await (await import("../follow.ts")).tell(invocation, { type: "backlog_import" })
          : { notes: [] };
        const guided = flags.discord || flags.channel !== undefined;
        const discord = guided
          ? await (await import("../discord-setup.ts")).guideDiscord(invocation, flags.channel)
          : undefined;
        const name = (path: string) => relative(cwd, path);
        print({ root: workspace.root, ...result, notes, discord }, () =>
          plain(
            [
              ...result.movedAside.map(({ from, to }) => `Moved    ${name(from)} to ${name(to)}`),
              ...result.created.map((path) => `Created  ${name(path)}`),
              ...result.extended.map((path) => `Added to ${name(path)}`),
              ...notes,
              `The workspace is ${workspace.root}. Every setting is optional.`,
              ...(astray
                ? ["It is not in a git repository. If that is a slip, delete it and run this in your repository."]
                : []),
              ...(discord?.notes ?? []),
              `Next: tightship doctor, then ${discord ? "tightship start, then send the bot a DM" : 'tightship do "TASK"'}`,
            ].join("\n"),
          ),
        );
      },
    );
}
