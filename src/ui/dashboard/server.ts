import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Env } from "../../config/env.ts";
import type { Workspace } from "../../config/workspace.ts";
import { hasCode, messageOf, UsageError } from "../../errors.ts";
import { newToken } from "./access.ts";
import { dashboardApp, type GiveCommand } from "./app.ts";
import { openLookout } from "./lookout.ts";

export interface Dashboard {
  /** The token is in the fragment, which a browser sends to no server and puts in no Referer. */
  url: string;
  port: number;
  close(): void;
}

/** With no `port`, it takes the configured one, or else any that is free. */
export async function serveDashboard(options: {
  workspace: Workspace;
  env: Env;
  port?: number;
  give: GiveCommand;
}): Promise<Dashboard> {
  const lookout = await openLookout(options.workspace, options.env);
  const wanted = options.port ?? lookout.config().dashboard.port ?? 0;
  const token = newToken();
  const server = createServer();
  try {
    const app = dashboardApp({ lookout, token, give: options.give });
    server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    await once(server.listen(wanted, "127.0.0.1"), "listening");
  } catch (cause) {
    lookout.close();
    if (!hasCode(cause, "EADDRINUSE", "EACCES")) throw cause;
    const why = hasCode(cause, "EADDRINUSE") ? "is in use" : `cannot be used (${messageOf(cause)})`;
    throw new UsageError(`Port ${wanted} ${why}. Choose another with: tightship dashboard --port PORT`, { cause });
  }
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}/#token=${token}`,
    port,
    close() {
      server.close();
      server.closeAllConnections();
      lookout.close();
    },
  };
}
