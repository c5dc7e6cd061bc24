import type { Command } from "commander";
import { plain } from "../../ui/text.ts";
import { examples, invocationOf } from "../invocation.ts";

export function addBackup(program: Command): void {
  program
    .command("backup")
    .description("copy the workspace, its database and unfinished work into a new folder, even while it runs")
    .argument("<dir>", "a new or empty folder")
    .addHelpText("after", examples("tightship backup ~/backups/team-monday"))
    .action(async (dir: string, _flags, command: Command) => {
      const { workspace, print } = invocationOf(command);
      const folder = (await import("../backup.ts")).backUp(workspace, dir);
      print({ folder }, () => plain(`Backed up to ${folder}. It holds your .env and source code, so keep it private.`));
    });
  program
    .command("restore")
    .description("bring a backup into a workspace that has no database")
    .argument("<dir>", "the folder that `backup` made")
    .addHelpText("after", examples("tightship restore ~/backups/team-monday"))
    .action(async (dir: string, _flags, command: Command) => {
      const { workspace, print } = invocationOf(command);
      (await import("../backup.ts")).restore(workspace, dir);
      print({ root: workspace.root }, () =>
        plain(`Restored ${workspace.root}. See what is unfinished with: tightship status`),
      );
    });
}
