import type { Command } from "commander";
import { INTERNAL_ROLES, ROLES } from "../../workflow/vocabulary.ts";
import { examples, invocationOf } from "../invocation.ts";
import { oneOf } from "../work-flags.ts";
import { showBacklog } from "./backlog.ts";
import { showLatest, showWork } from "./show.ts";

const AGENTS = [...ROLES, ...INTERNAL_ROLES];

export function addStatus(program: Command): void {
  program
    .command("status")
    .description("what is running, what waits for you, and recent spend")
    .option("--request-id <id>", "one piece of work, as `show` prints it")
    .option("--sprint", "the newest sprint")
    .option("--backlog", "the backlog")
    .option("--agent <role>", "one role: its model, and what it is doing", oneOf(AGENTS))
    .addHelpText("after", examples("tightship status", "tightship status --agent developer --json"))
    .action(
      async (
        flags: { requestId?: string; sprint?: boolean; backlog?: boolean; agent?: (typeof AGENTS)[number] },
        command: Command,
      ) => {
        const invocation = invocationOf(command);
        if (flags.requestId) return showWork(invocation, flags.requestId);
        if (flags.sprint) return showLatest(invocation, "sprint");
        if (flags.backlog) return showBacklog(invocation);
        if (flags.agent) return (await import("../role-status.ts")).showRole(invocation, flags.agent);
        const [{ look }, { statusText, viewStatus }] = await Promise.all([
          import("../look.ts"),
          import("../../ui/status-view.ts"),
        ]);
        const status = await look(invocation, (store, writer) => viewStatus(store, writer, Date.now()));
        invocation.print(status, () => statusText(status));
      },
    );
}
