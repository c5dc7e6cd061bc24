import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import type { GiveCommand } from "../ui/dashboard/app.ts";
import type { Dashboard } from "../ui/dashboard/server.ts";

/** The daemon's one page, whose code is loaded only when someone first asks for it. */
export function lazyDashboard(options: { workspace: Workspace; env: Env; give: GiveCommand }) {
  let serving: Promise<Dashboard> | undefined;
  return {
    async link(port?: number): Promise<string> {
      serving ??= import("../ui/dashboard/server.ts")
        .then(({ serveDashboard }) => serveDashboard({ ...options, port }))
        .catch((error) => {
          serving = undefined;
          throw error;
        });
      const dashboard = await serving;
      if (port === undefined || port === dashboard.port) return dashboard.url;
      throw new UsageError(`The daemon already serves the page on port ${dashboard.port}. Leave --port out, or run: tightship restart`);
    },
    close: async () => (await serving?.catch(() => undefined))?.close(),
  };
}
