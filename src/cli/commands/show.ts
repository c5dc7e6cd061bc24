import type { Command } from "commander";
import { oneLine, plain } from "../../ui/text.ts";
import { examples, type Invocation, invocationOf } from "../invocation.ts";

export function addShow(program: Command): void {
  program
    .command("show")
    .description("the steps, evidence, changes and cost of one piece of work")
    .argument("<id>", "the work")
    .option("--diff", "print its changes as a patch, delivered or not")
    .addHelpText("after", examples("tightship show r-7k3m9x", "tightship show r-7k3m9x --diff | git apply"))
    .action(async (id: string, flags: { diff?: boolean }, command: Command) => {
      const invocation = invocationOf(command);
      await (flags.diff ? showDiff(invocation, id) : showWork(invocation, id));
    });
}

export async function showWork(invocation: Invocation, id: string): Promise<void> {
  const [{ lookAtWork }, { workText }] = await Promise.all([
    import("../look-at-work.ts"),
    import("../../ui/work-text.ts"),
  ]);
  const work = await lookAtWork(invocation, id);
  invocation.print(work, () => workText(work, invocation.width));
}

async function showDiff(invocation: Invocation, id: string): Promise<void> {
  const [{ look }, { loadWork, requireWork }, { diffOfWork, patchOfWork }] = await Promise.all([
    import("../look.ts"),
    import("../../store/work.ts"),
    import("../../ui/work-diff.ts"),
  ]);
  const work = await look(invocation, (store) => loadWork(store, requireWork(store, id).id));
  // A pipe gets the patch byte for byte, so that it applies.
  if (!invocation.json && !process.stdout.isTTY) return void process.stdout.write(await patchOfWork(work, invocation));
  const diff = await diffOfWork(work, invocation);
  invocation.print({ id: work.id, diff }, () => plain(diff).replace(/\n$/, ""));
}

export async function showLatest(invocation: Invocation, kind: "sprint" | "goal"): Promise<void> {
  const [{ look }, { listWork }, { viewWork }, { outcomeText }] = await Promise.all([
    import("../look.ts"),
    import("../../store/work.ts"),
    import("../../ui/work-view.ts"),
    import("../../ui/work-text.ts"),
  ]);
  const [work] = await look(invocation, (store, writer) =>
    listWork(store, { kind, limit: 1 }).map((row) => viewWork(store, row, writer?.active ?? [])),
  );
  invocation.print(work ?? null, () =>
    work
      ? `${work.id}  ${oneLine(work.title, 72)}\n\n${outcomeText(work)}`
      : `No ${kind} yet. Start one with: tightship ${kind} start --${kind === "goal" ? "objective" : "milestone"} "TEXT"`,
  );
}
