import { type Client, connectToTeam } from "../coordinator/client.ts";
import type { Command, Receipt } from "../coordinator/commands.ts";
import { UsageError } from "../errors.ts";
import { isReview } from "../ui/review-words.ts";
import { plain } from "../ui/text.ts";
import { outcomeText } from "../ui/work-text.ts";
import type { WorkView } from "../ui/work-view.ts";
import type { Invocation } from "./invocation.ts";
import { lookAtWork } from "./look-at-work.ts";
import { startProgress } from "./progress.ts";
import { withPullRequest } from "./pull-request-wait.ts";
import { SIGNALS } from "./signals.ts";

/**
 * Gives a command, shows its work until nothing of it runs, and prints how it ended.
 * `wait: false` leaves the work to a daemon if there is one. `wait: true` also waits for a plan to be confirmed.
 */
export function follow(invocation: Invocation, command: Command, { wait }: { wait?: boolean } = {}): Promise<void> {
  return withTeam(invocation, command, async (client) => {
    const progress = startProgress(invocation, client);
    const { settled, ...receipt } = await client.send(command);
    const { work: id, notes } = receipt;
    if (id === undefined) return invocation.print({ id: receipt.item ?? null, notes }, () => plain(notes.join("\n")));
    if (client.hello.daemon && (wait === false || receipt.background)) {
      const work = await lookAtWork(invocation, id);
      return invocation.print(work, () =>
        plain([...notes, `The daemon is running ${id}. See it with: tightship show ${id}`].join("\n")),
      );
    }
    // The second signal finds no listener, and ends the process at once.
    const interrupt = () => {
      progress.say("\nStopping. Paid work is kept.");
      client.send({ type: "interrupt", id }).catch(() => {});
    };
    for (const signal of SIGNALS) process.once(signal, interrupt);
    await progress.show(await lookAtWork(invocation, id), notes);
    await settled;
    client.host?.throwIfFaulty();
    let work = await lookAtWork(invocation, id);
    while (wait && work.cause === "confirmation") {
      // Listening starts before the second look, so a confirmation in between is not missed.
      const next = client.settled(id);
      work = await lookAtWork(invocation, id);
      if (work.cause === "confirmation" && !(await progress.awaitConfirmation(work))) break;
      const gone = (work.cause === "confirmation" || work.status === "running") && !(await next);
      work = await lookAtWork(invocation, id);
      if (gone) break;
    }
    for (const signal of SIGNALS) process.off(signal, interrupt);
    work = await withPullRequest(invocation, client, work);
    await progress.end();
    invocation.print(work, () => `\n${outcomeText(work)}`);
    const passes = !isReview(work) || (await import("./review-end.ts")).endReview(invocation, work);
    process.exitCode = exitCodeOf(work) || (passes ? 0 : 1);
  });
}

/** Gives a command that ends work, and prints the work once it has ended. */
export function halt(invocation: Invocation, command: Command): Promise<void> {
  return withTeam(invocation, command, async (client) => {
    const { work: id = "", settled } = await client.send(command);
    await settled;
    const work = await lookAtWork(invocation, id);
    invocation.print(work, () => outcomeText(work));
  });
}

export function tell(invocation: Invocation, command: Command): Promise<Receipt> {
  return withTeam(invocation, command, (client) => client.send(command));
}

/** A command that can only fail leaves no new workspace behind. */
async function withTeam<Result>(
  invocation: Invocation,
  command: Command,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  const { workspace, env } = invocation;
  if (!workspace.exists) {
    if (!("cwd" in command))
      throw new UsageError(
        "There is no workspace here, so no work yet. Run this in the repository, or pass --workspace-root.",
      );
    const anywhere = command.type === "review" && command.source && command.source.type !== "git";
    if (!anywhere) await (await import("../coordinator/target.ts")).findTarget(workspace, command.cwd, env);
  }
  const client = await connectToTeam(workspace, env, {
    attach: async (commander) => (await import("../channels/attach.ts")).attachChannels(commander),
  });
  const stop = () => client.host?.stop();
  try {
    return await use(client);
  } finally {
    const others = client.host?.coordinator.scheduler.active() ?? [];
    if (others.length > 0)
      console.error(`Still running ${others.join(", ")}. Ctrl-C stops that, and keeps it for \`tightship resume\`.`);
    if (client.host) for (const signal of SIGNALS) process.once(signal, stop);
    await client.close();
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

function exitCodeOf({ status, cause, spend, exit_code }: WorkView): number {
  if (status === "completed" || cause === "confirmation") return 0;
  if (cause === "cap") return 3;
  return cause === "setup" && spend.calls === 0 ? 2 : (exit_code ?? 1);
}
