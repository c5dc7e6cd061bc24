import { resolve } from "node:path";
import { attachChannels } from "../channels/attach.ts";
import type { Env } from "../config/env.ts";
import { resolveWorkspace } from "../config/workspace.ts";
import { connectToTeam } from "../coordinator/client.ts";
import type { Command } from "../coordinator/commands.ts";
import { loadSettings } from "../coordinator/settings.ts";
import { findTarget } from "../coordinator/target.ts";
import type { Update } from "../coordinator/updates.ts";
import { messageOf, UsageError } from "../errors.ts";
import type { Source } from "../review/source.ts";
import { readStore } from "../store/database.ts";
import { requireWork } from "../store/work.ts";
import { createLive, type LiveView } from "../ui/live/live.ts";
import type { ReviewView } from "../ui/review-view.ts";
import { viewWork, type WorkView } from "../ui/work-view.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { type Extensions, extend } from "./extensions.ts";
import { checkOptions, resumeOptions, reviewOptions, teamOptions, workOptions } from "./options.ts";

export interface TeamOptions extends Extensions {
  /** A folder in the repository. The process's own by default. */
  cwd?: string;
  workspaceRoot?: string;
  /** Where keys and `HOME` come from. The process's own by default. */
  env?: Env;
}

/** The command line's work flags. `signal` stops the work as Ctrl-C does, so that `resume` can continue it. */
export type WorkOptions = Pick<
  RunOptions,
  "stance" | "cap" | "model" | "gates" | "setup" | "stepTimeout" | "sandbox"
> & {
  signal?: AbortSignal;
};

/** Work resolves however it ends, with its `status`. It rejects if it could not start, or the store failed. */
export interface Team {
  request(task: string, options?: WorkOptions): Promise<WorkView>;
  /** Reviews `diff`, or else `range` (`BASE..HEAD`), or else uncommitted work or the current branch. */
  review(options?: WorkOptions & { range?: string; diff?: string }): Promise<ReviewView>;
  resume(id: string, options?: WorkOptions & { answer?: string }): Promise<WorkView>;
  /** Returns what ends the subscription. */
  subscribe(listener: (update: Update) => void): () => void;
  /** What the terminal and the dashboard draw. */
  view(): LiveView;
  /** Waits for the work that runs in this process, and lets go of the workspace. */
  close(): Promise<void>;
}

/** Joins the workspace's writer, or becomes it if there is none. */
export async function openTeam(options: TeamOptions = {}): Promise<Team> {
  checkOptions(teamOptions, options);
  const { env = { ...process.env } } = options;
  const cwd = resolve(options.cwd ?? ".");
  const workspace = resolveWorkspace({ cwd, root: options.workspaceRoot, env });
  if (!workspace.exists && options.workspaceRoot === undefined) await findTarget(workspace, cwd, env);
  const { config } = await loadSettings(workspace, env);
  const client = await connectToTeam(workspace, env, { attach: attachChannels, ...extend(options) });
  if (!client.host && (options.agents || options.compaction)) {
    await client.close();
    throw new UsageError(
      `Process ${client.hello.pid} runs the work of ${workspace.root}, so your agents and compaction would not be used. Wait for it, or run: tightship stop`,
    );
  }
  const store = readStore(workspace.databaseFile);
  const live = createLive({ read: (query) => store.transaction(() => query(store)), config: () => config });
  const listeners = new Set<(update: Update) => void>();
  const running = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  live.reset(client.hello.active);
  void client.closed.then(() => closing || live.reset([]));
  client.subscribe((update) => {
    live.take(update);
    for (const listener of listeners) {
      try {
        listener(update);
      } catch (error) {
        // A fault in a display must not end work that is being paid for.
        process.emitWarning(`A listener of Tightship's updates failed: ${messageOf(error)}`);
      }
    }
  });

  async function follow(command: Command, signal?: AbortSignal): Promise<WorkView> {
    if (closing) throw new UsageError("This team is closed. Open another with openTeam.");
    signal?.throwIfAborted();
    const { work: id = "", settled } = await client.send(command);
    const interrupt = () => void client.send({ type: "interrupt", id }).catch(() => {});
    if (signal?.aborted) interrupt();
    signal?.addEventListener("abort", interrupt);
    await settled;
    signal?.removeEventListener("abort", interrupt);
    client.host?.throwIfFaulty();
    return store.transaction(() => viewWork(store, requireWork(store, id), live.active()));
  }

  function run(command: Command, signal?: AbortSignal): Promise<WorkView> {
    const work = follow(command, signal).finally(() => running.delete(work));
    running.add(work);
    return work;
  }

  return {
    async request(task, given = {}) {
      checkOptions(workOptions, given);
      const { signal, ...options } = given;
      return run({ type: "do", task, cwd, options }, signal);
    },
    async review(given = {}) {
      checkOptions(reviewOptions, given);
      const { signal, range, diff, ...options } = given;
      if (range !== undefined && diff !== undefined) throw new UsageError("Give a range or a diff, not both.");
      const source: Source = diff === undefined ? { type: "git", range } : { type: "diff", name: "a diff", diff };
      return (await run({ type: "review", cwd, source, options }, signal)) as ReviewView;
    },
    async resume(id, given = {}) {
      checkOptions(resumeOptions, given);
      const { signal, answer, ...options } = given;
      return run({ type: "resume", id, answer, options }, signal);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    view: live.view,
    close() {
      closing ??= Promise.allSettled(running)
        .then(() => client.close())
        .finally(() => store.close());
      return closing;
    },
  };
}
