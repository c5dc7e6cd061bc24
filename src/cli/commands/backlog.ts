import type { Command } from "commander";
import { ITEM_KINDS, ITEM_STATUSES, type Item, type ItemStatus } from "../../workflow/backlog-item.ts";
import { examples, type Invocation, invocationOf } from "../invocation.ts";
import { readTextArgument } from "../read-text-argument.ts";
import { count, oneOf, repeated, runOptionsOf, withWorkFlags } from "../work-flags.ts";

export function addBacklog(program: Command): void {
  const backlog = program.command("backlog").description("work that waits for a sprint");
  backlog.addHelpText("after", examples('tightship backlog add "Show one message for a wrong password" --kind bug'));
  withWorkFlags(backlog.command("add"))
    .description("add an item; `ingress_mode` decides whether it runs at once")
    .argument("<text...>", "what you want, or - to read it from standard input")
    .option("--kind <kind>", ITEM_KINDS.join(", "), oneOf(ITEM_KINDS))
    .option("--rank <n>", "its priority, where 1 is first", count)
    .option("--criterion <text>", "an acceptance criterion (repeatable)", repeated)
    .option("--urgent", "rank it first, and under dual_path run it at once")
    .addHelpText("after", examples('tightship backlog add "Export as CSV" --rank 1 --criterion "Opens in Excel"'))
    .action(
      async (
        words: string[],
        flags: { kind?: Item["kind"]; rank?: number; criterion?: string[]; urgent?: boolean },
        command: Command,
      ) => {
        const invocation = invocationOf(command);
        const { kind, rank, criterion: criteria, urgent } = flags;
        const text = await readTextArgument(words.join(" "));
        const start = { cwd: invocation.cwd, options: runOptionsOf(command) };
        await (await import("../follow.ts")).follow(
          invocation,
          { type: "backlog_add", text, kind, rank, criteria, urgent, ...start },
          { wait: false },
        );
      },
    );
  backlog
    .command("list")
    .description("the open items, in the order in which sprints take them")
    .option("--status <status>", ITEM_STATUSES.join(", "), oneOf(ITEM_STATUSES))
    .option("--all", "done and dropped items too")
    .option("--limit <n>", "rows on a page", count, 50)
    .option("--page <n>", "which page", count, 1)
    .addHelpText("after", examples("tightship backlog list --status blocked"))
    .action((flags: ListFlags, command: Command) => showBacklog(invocationOf(command), flags));
  const change = (name: string, description: string, example: string) =>
    backlog
      .command(name)
      .description(description)
      .argument("<id>", "the item")
      .addHelpText("after", examples(`tightship backlog ${name} ${example}`));
  const set = async (command: Command, fields: { id: string; action?: "approve" | "drop"; rank?: number }) =>
    void (await (await import("../follow.ts")).follow(invocationOf(command), { type: "backlog_set", ...fields }));
  change("approve", "let a proposed, blocked or dropped item into the next sprint", "b-7k3m9x").action(
    (id, _flags, command) => set(command, { id, action: "approve" }),
  );
  change("drop", "take an item out of the backlog", "b-7k3m9x").action((id, _flags, command) =>
    set(command, { id, action: "drop" }),
  );
  change("rank", "set an item's priority", "b-7k3m9x 1")
    .argument("<rank>", "1 is first", count)
    .action((id, rank, _flags, command) => set(command, { id, rank }));
}

interface ListFlags {
  status?: ItemStatus;
  all?: boolean;
  limit: number;
  page: number;
}

export async function showBacklog(invocation: Invocation, flags: ListFlags = { limit: 50, page: 1 }): Promise<void> {
  const [{ look }, { OPEN }, { backlogText, viewBacklog }] = await Promise.all([
    import("../look.ts"),
    import("../../store/backlog.ts"),
    import("../../ui/backlog-view.ts"),
  ]);
  const view = await look(invocation, (store) =>
    viewBacklog(store, flags.status ? [flags.status] : flags.all ? ITEM_STATUSES : OPEN, flags),
  );
  invocation.print(view, () => backlogText(view));
}
