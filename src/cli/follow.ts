import { type Client, connectToTeam } from "../coordinator/client.ts";
import type { Command } from "../coordinator/commands.ts";
import type { Update } from "../coordinator/updates.ts";
import { UsageError } from "../errors.ts";
import { oneLine, plain } from "../ui/text.ts";
import { jobLine, outcomeText } from "../ui/work-text.ts";
import { viewJob, type WorkView } from "../ui/work-view.ts";
import type { Invocation } from "./invocation.ts";
import { lookAtWork } from "./look.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Gives a command, shows its work until nothing of it runs, and prints how it ended. */
export async function follow(invocation: Invocation, command: Command): Promise<WorkView> {
  return withTeam(invocation, command, async (client) => {
    const work = await watchUntilSettled(invocation, client, command);
    invocation.print(work, () => `\n${outcomeText(work)}`);
    process.exitCode = exitCodeOf(work);
    return work;
  });
}

/** A command that can only fail leaves no new workspace behind. */
export async function withTeam<Result>(
  invocation: Invocation,
  command: Command,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  const { workspace, env } = invocation;
  if (!workspace.exists) {
    if (!("cwd" in command))
      throw new UsageError(
        `There is no workspace here, so no work to ${command.type}. Run this in the repository, or pass --workspace-root.`,
      );
    await (await import("../coordinator/target.ts")).findTarget(workspace, command.cwd, env);
  }
  const client = await connectToTeam(workspace, env);
  const stop = () => client.host?.stop();
  try {
    return await use(client);
  } finally {
    const others = client.host?.coordinator.scheduler.active() ?? [];
    if (others.length > 0)
      console.error(`Still running ${others.join(", ")}, which other commands handed over. Ctrl-C stops that.`);
    if (client.host) for (const signal of SIGNALS) process.once(signal, stop);
    await client.close();
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

export async function watchUntilSettled(invocation: Invocation, client: Client, command: Command): Promise<WorkView> {
  const early: Update[] = [];
  let show = (update: Update) => void early.push(update);
  client.subscribe((update) => show(update));
  const { work: id = "", notes, settled } = await client.send(command);
  // The second signal finds no listener, and ends the process at once.
  const interrupt = () => {
    console.error("\nStopping. Paid work is kept.");
    client.send({ type: "interrupt", id }).catch(() => {});
  };
  for (const signal of SIGNALS) process.once(signal, interrupt);
  const { title } = await lookAtWork(invocation, id);
  invocation.say([`${id}  ${oneLine(title, 72)}`, ...notes.map(plain), ""].join("\n"));
  show = (update) => {
    if (update.work !== id) return;
    if (update.type === "job_ended") invocation.say(jobLine(viewJob(update.job, update.spend), invocation.width));
    if (update.type === "notice") invocation.say(`! ${oneLine(update.text, 400)}`);
  };
  early.forEach(show);
  await settled;
  for (const signal of SIGNALS) process.off(signal, interrupt);
  return lookAtWork(invocation, id);
}

function exitCodeOf({ status, cause, spend }: WorkView): number {
  if (status === "completed") return 0;
  if (cause === "cap") return 3;
  return cause === "setup" && spend.calls === 0 ? 2 : 1;
}
