import { onTestFinished } from "vitest";
import { ensureWorkspace, resolveWorkspace } from "../../src/config/workspace.ts";
import { openCoordinator } from "../../src/coordinator/coordinator.ts";
import { MODEL } from "./cli.ts";
import { until } from "./processes.ts";

/** The daemon's coordinator in this process, on a clock that moves only when told to, and only while the team rests. */
export async function daemonOnFakeClock(project, start) {
  let now = Date.parse(start);
  const timers = new Set();
  const clock = {
    now: () => now,
    at(time, wake) {
      const timer = { time, wake };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  const { repo: cwd, env } = project;
  const workspace = resolveWorkspace({ cwd, env });
  ensureWorkspace(workspace);
  const faults = [];
  const daemon = {
    options: { model: MODEL, sandbox: false },
    cwd,
    relayTransport: "internal",
    errors: () => [],
    stop() {},
  };
  const coordinator = await openCoordinator({ workspace, env, clock, daemon, onFault: (error) => faults.push(error) });
  coordinator.runtime.subscribe((update) => update.kind === "error" && faults.push(update.text));
  onTestFinished(() => coordinator.close());

  async function rest() {
    await new Promise(setImmediate);
    await until(() => faults.length > 0 || !coordinator.busy());
    if (faults.length > 0) throw new Error(`The team met a fault: ${faults.join("; ")}`);
  }

  return {
    coordinator,
    rest,
    /** Jumps to a time at once, even while jobs run, and fires what is due. */
    jumpTo(time) {
      now = Date.parse(time);
      for (const timer of [...timers]) if (timer.time <= now && timers.delete(timer)) timer.wake();
    },
    async passHours(hours) {
      const end = now + hours * 3_600_000;
      for (await rest(); ; await rest()) {
        const [next] = [...timers].sort((a, b) => a.time - b.time);
        if (!next || next.time > end) break;
        now = Math.max(now, next.time);
        timers.delete(next);
        next.wake();
      }
      now = end;
    },
  };
}
