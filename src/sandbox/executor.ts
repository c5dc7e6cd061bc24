import type { Env } from "../config/env.ts";
import type { Workspace } from "../config/workspace.ts";
import { messageOf } from "../errors.ts";
import { JobError } from "../workflow/failure.ts";
import { sandboxProblem } from "./availability.ts";
import { bubblewrap } from "./bubblewrap.ts";
import type { Confinement } from "./confinement.ts";
import { DIRECT } from "./launch.ts";
import { createRecord } from "./record.ts";
import { seatbelt } from "./seatbelt.ts";
import { type Outcome, type Supervision, supervise } from "./supervise.ts";

const MAX_BLOCKED_HOSTS = 10;

interface Execution extends Omit<Supervision, "signal"> {
  confine: Pick<Confinement, "view" | "network"> | undefined;
}

interface Executed extends Omit<Outcome, "thrown"> {
  ended: Exclude<Outcome["ended"], "not_started">;
  /** The hosts that the proxy refused. */
  blocked: string[];
}

interface Executor {
  /** Records, confines and supervises a program. Whatever keeps it from starting, `plan` included, is a `setup` error. */
  execute(plan: () => Execution, signal: AbortSignal): Promise<Executed>;
  close(): Promise<void>;
}

export function createExecutor({ workspace, env }: { workspace: Workspace; env: Env }): Executor {
  const running = new Map<AbortController, Promise<unknown>>();

  async function attempt(job: Execution, signal: AbortSignal, blocked: Set<string>): Promise<Outcome> {
    using releases = new DisposableStack();
    const defer = (release: () => void) => releases.defer(release);
    const record = createRecord(workspace);
    defer(record.remove);
    const onBlocked = (host: string) => blocked.size < MAX_BLOCKED_HOSTS && blocked.add(host);
    const confine = process.platform === "darwin" ? seatbelt : bubblewrap;
    const launch = job.confine
      ? await confine({ ...job.confine, cwd: job.cwd, env, record, onBlocked, defer })
      : DIRECT;
    return await supervise({ ...job, signal }, launch, record);
  }

  async function execute(plan: () => Execution, signal: AbortSignal): Promise<Executed> {
    const blocked = new Set<string>();
    let job: Execution | undefined;
    let outcome: Outcome;
    try {
      job = plan();
      outcome = await attempt(job, signal, blocked);
    } catch (error) {
      outcome = { ended: "not_started", exitCode: null, stderr: messageOf(error), thrown: undefined };
    }
    signal.throwIfAborted();
    const { ended, exitCode, stderr, thrown } = outcome;
    if (thrown) throw thrown.error;
    if (ended !== "not_started") return { ended, exitCode, stderr, blocked: [...blocked] };
    const problem = job?.confine && (await sandboxProblem(env));
    const subject = job?.confine ? "sandbox" : "command";
    throw new JobError("setup", problem ?? `The ${subject} did not start: ${stderr.trim()}`);
  }

  return {
    async execute(plan, signal) {
      signal.throwIfAborted();
      const controller = new AbortController();
      const result = execute(plan, AbortSignal.any([signal, controller.signal]));
      running.set(controller, result);
      return result.finally(() => running.delete(controller));
    },
    async close() {
      for (const controller of running.keys()) controller.abort(new JobError("setup", "The shell was closed."));
      await Promise.allSettled(running.values());
    },
  };
}
