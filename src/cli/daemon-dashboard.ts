import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Closable, Commander } from "../coordinator/coordinator.ts";
import { messageOf, UsageError } from "../errors.ts";
import type { Dashboard } from "../ui/dashboard/server.ts";

/** The daemon's one page. Its code is loaded when someone asks for the link, or at the start if it has a fixed port. */
export function lazyDashboard(workspace: Workspace, env: Env) {
  let team: Commander | undefined;
  let serving: Promise<Dashboard> | undefined;

  async function link(port?: number): Promise<string> {
    const give = team?.command;
    if (!give) throw new UsageError("The daemon is stopping. Try again in a moment.");
    serving ??= import("../ui/dashboard/server.ts")
      .then(({ serveDashboard }) => serveDashboard({ workspace, env, port, give }))
      .catch((error) => {
        serving = undefined;
        throw error;
      });
    const dashboard = await serving;
    if (port === undefined || port === dashboard.port) return dashboard.url;
    throw new UsageError(
      `The daemon already serves the page on port ${dashboard.port}. Leave --port out, or first run: tightship restart`,
    );
  }

  async function attach(commander: Commander): Promise<Closable> {
    const { settings, publish } = commander.runtime;
    team = commander;
    // A port that is taken is no reason to do no work.
    if ((await settings()).config.dashboard.port !== undefined)
      await link().catch((error) => publish({ type: "notice", kind: "channel", work: "", text: messageOf(error) }));
    return {
      async close() {
        team = undefined;
        (await serving?.catch(() => undefined))?.close();
      },
    };
  }

  return { link, attach };
}
