import { ensureWorkspace } from "../config/workspace.ts";
import { type Client, connectToTeam } from "../coordinator/client.ts";
import type { Command } from "../coordinator/commands.ts";
import { findWriter } from "../coordinator/wire.ts";
import { messageOf, UsageError } from "../errors.ts";
import { plain } from "../ui/text.ts";
import { tell } from "./follow.ts";
import type { Invocation } from "./invocation.ts";
import { untilSignal } from "./signals.ts";

/** Asks the daemon for its page. With no daemon, serves one here until Ctrl-C. */
export async function runDashboard(invocation: Invocation, port: number | undefined): Promise<void> {
  const { workspace, env, cwd } = invocation;
  if (port !== undefined && port > 65_535) throw new UsageError("--port must be at most 65535.");
  if ((await findWriter(workspace))?.daemon) {
    const { url } = await tell(invocation, { type: "dashboard", port });
    if (url)
      return invocation.print({ url }, () => `${url}\nThe daemon serves it. Whoever has the link can direct the team.`);
  }
  if (!workspace.exists) await (await import("../coordinator/target.ts")).findTarget(workspace, cwd, env);
  await (await import("../coordinator/settings.ts")).loadSettings(workspace, env);
  ensureWorkspace(workspace);
  const hosting = new Set<Client>();

  /** With no writer, this process is one for as long as the command's work runs, or until a daemon takes it over. */
  async function give(command: Command) {
    const { attachChannels } = await import("../channels/attach.ts");
    const client = await connectToTeam(workspace, env, { attach: attachChannels, yields: true });
    hosting.add(client);
    try {
      return await client.send(command);
    } finally {
      void client
        .close()
        .catch((error) => console.error(plain(messageOf(error))))
        .finally(() => hosting.delete(client));
    }
  }

  const { url, close } = await (await import("../ui/dashboard/server.ts")).serveDashboard({
    workspace,
    env,
    port,
    give,
  });
  invocation.print({ url }, () => `${url}\nServed until Ctrl-C. Whoever has the link can direct the team.`);
  await untilSignal();
  close();
  for (const { host } of hosting) {
    for (const id of host?.coordinator.scheduler.active() ?? [])
      invocation.say(`Stopping ${id}. Paid work is kept. Continue it with: tightship resume ${id}`);
    host?.stop();
  }
}
