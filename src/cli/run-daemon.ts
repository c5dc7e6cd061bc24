import { watch } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { attachChannels } from "../channels/attach.ts";
import { ensureWorkspace } from "../config/workspace.ts";
import { tryHost } from "../coordinator/host.ts";
import { loadSettings } from "../coordinator/settings.ts";
import { findTarget } from "../coordinator/target.ts";
import { messageOf, UsageError } from "../errors.ts";
import { oneLine } from "../ui/text.ts";
import { type DaemonSettings, refuseSecondWriter } from "./daemon-control.ts";
import { lazyDashboard } from "./daemon-dashboard.ts";
import { openLog } from "./daemon-log.ts";
import type { Invocation } from "./invocation.ts";
import { SIGNALS } from "./signals.ts";

/** Runs the team in this process until it is told to stop. `quiet` keeps the log off the terminal. */
export async function runDaemon(invocation: Invocation, settings: DaemonSettings, quiet: boolean): Promise<void> {
  const { workspace, env, cwd } = invocation;
  // A daemon mostly waits, so V8 should give memory back, where by default it lets the heap grow to save collections.
  setFlagsFromString("--optimize-for-size");
  await refuseSecondWriter(workspace);
  const { target } = await findTarget(workspace, cwd, (await loadSettings(workspace, env)).env);
  ensureWorkspace(workspace);
  const log = openLog(workspace, (line) => quiet || invocation.say(oneLine(line, 400)));
  const dashboard = lazyDashboard(workspace, env);
  const host = await tryHost({
    workspace,
    env,
    daemon: { ...settings, cwd: target.repository, errors: log.errors, dashboard: dashboard.link },
    async attach(commander) {
      commander.runtime.subscribe(log.note);
      return [...(await attachChannels(commander)), await dashboard.attach(commander)];
    },
  });
  if (!host) throw new UsageError(`Another Tightship process holds ${workspace.root}. Try again when it has ended.`);
  for (const signal of SIGNALS) process.once(signal, host.stop);
  // Reading the settings is what notices a change, and an idle daemon has no other reason to read them.
  let reread: NodeJS.Timeout | undefined;
  const watcher = watch(workspace.root, () => {
    clearTimeout(reread);
    reread = setTimeout(() => host.coordinator.runtime.settings().catch(() => {}), 200).unref();
  }).on("error", () => {});
  log.write("info", `Started for ${target.repository}, as process ${process.pid}.`);
  try {
    await host.done;
    log.write("info", "Stopped. Unfinished work goes on at the next start.");
  } catch (error) {
    log.write("error", `Stopped by a fault: ${messageOf(error)}`);
    throw error;
  } finally {
    watcher.close();
    // All is stored and the lock is free, but discord.js never closes a socket that was still connecting.
    setTimeout(() => process.exit(), 1_000).unref();
  }
  if (invocation.json) invocation.print({ stopped: true }, () => "");
}
