import type { Env } from "../config/env.ts";

/** How a program is started: directly, or inside a platform's sandbox. */
export interface Launch {
  /** The command line that comes before the program's own. */
  prefix: readonly string[];
  /** Shell lines that run inside the sandbox, before the program. They exit if they fail. */
  prelude: string;
  env: Env;
  /** Whether the program has its own pid namespace, which the kernel empties when it or the runtime ends. */
  isolated: boolean;
}

export const DIRECT: Launch = { prefix: [], prelude: "", env: {}, isolated: false };

/**
 * The whole command line. Its last step before the program is to write to descriptor 3, which tells a sandbox that
 * failed to start from a program that failed.
 */
export function commandLine(launch: Launch, program: readonly string[], mergeOutput: boolean): string[] {
  // The shell stays as the namespace's init, or as a parent that keeps the marker whatever the command executes.
  const staying = `"$@"${mergeOutput ? " 2>&1" : ""}; exit $?`;
  const last = launch.isolated || mergeOutput ? staying : 'exec "$@"';
  const script = [launch.prelude, "echo >&3 || exit", "exec 3>&-", last].join("\n");
  return [...launch.prefix, "/bin/sh", "-c", script, "sh", ...program];
}
