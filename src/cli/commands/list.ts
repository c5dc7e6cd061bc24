import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { count } from "../work-flags.ts";

export function addList(program: Command): void {
  program
    .command("list")
    .description("all work, newest first")
    .option("--request-id <id>", "only this one")
    .option("--limit <n>", "rows on a page", count, 20)
    .option("--page <n>", "which page", count, 1)
    .addHelpText("after", examples("tightship list --page 2"))
    .action(async (flags: { requestId?: string; limit: number; page: number }, command: Command) => {
      const { requestId, limit, page } = flags;
      const invocation = invocationOf(command);
      const [{ look }, { countWork, listWork, requireWork }, { summarizeWork }, { workTable }] = await Promise.all([
        import("../look.ts"),
        import("../../store/work.ts"),
        import("../../ui/work-summary.ts"),
        import("../../ui/work-text.ts"),
      ]);
      const list = await look(invocation, (store, writer) => {
        const rows = requestId
          ? [requireWork(store, requestId)]
          : listWork(store, { limit, offset: (page - 1) * limit });
        const total = requestId ? 1 : Object.values(countWork(store)).reduce((sum, some) => sum + some, 0);
        const work = rows.map((row) => summarizeWork(store, row, writer?.active ?? []));
        return { work, total, page, pages: Math.ceil(total / limit) };
      });
      invocation.print(list, () => {
        if (list.total === 0) return 'No work yet. Start some with: tightship do "TASK"';
        const footer =
          list.pages > 1 || page > 1 ? `\n\nPage ${page} of ${list.pages}. Choose another with --page.` : "";
        return workTable(list.work, Date.now()) + footer;
      });
    });
}
