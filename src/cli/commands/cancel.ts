import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";

export function addCancel(program: Command): void {
  program
    .command("cancel")
    .description("end work for good; nothing unreviewed is delivered")
    .argument("<id>", "the work")
    .addHelpText("after", examples("tightship cancel r-7k3m9x"))
    .action(async (id: string, _flags, command: Command) => {
      const invocation = invocationOf(command);
      const [{ withTeam }, { lookAtWork }, { outcomeText }] = await Promise.all([
        import("../follow.ts"),
        import("../look.ts"),
        import("../../ui/work-text.ts"),
      ]);
      const cancel = { type: "cancel", id } as const;
      await withTeam(invocation, cancel, async (client) => {
        await (await client.send(cancel)).settled;
        const work = await lookAtWork(invocation, id);
        invocation.print(work, () => outcomeText(work));
      });
    });
}
