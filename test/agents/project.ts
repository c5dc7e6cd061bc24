import { openProject } from "../support/cli.ts";
import { makeRepo } from "../support/git.ts";
import { machine, sumUsage } from "./machine.ts";

/** A user who has the three CLIs and the sandbox. Unless `repo` is given, it has one file, and a gate that passes. */
export async function projectWithClis({ env = {}, ...options }) {
  const small = options.repo ? {} : { repo: makeRepo({ "index.js": "one\n" }), config: { gates: ["true"] } };
  const own = await machine();
  const project = await openProject({ ...small, ...options, sandbox: true, env: { ...own.env, ...env } });
  return {
    ...project,
    outbound: own.outbound,
    billed: () =>
      sumUsage(
        project.query(
          "SELECT input, cache_read AS cacheRead, cache_write AS cacheWrite, output, reasoning FROM ledger",
        ),
      ),
    served: () => sumUsage(project.server.calls.map(({ usage }) => usage)),
  };
}
