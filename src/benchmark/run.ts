import { join } from "node:path";
import { DEFAULT_FOLDER, ensureWorkspace, resolveWorkspace, type Workspace } from "../config/workspace.ts";
import { openCoordinator } from "../coordinator/coordinator.ts";
import type { Settings } from "../coordinator/settings.ts";
import { parseModelId } from "../cost/model.ts";
import { invocationPrice } from "../cost/prices.ts";
import { createRepository } from "../repo/create.ts";
import { startScriptedServer } from "../scripted/server.ts";
import type { RunJob } from "../steps/order.ts";
import { spendOf } from "../store/ledger.ts";
import { loadWork, requireWork } from "../store/work.ts";
import type { Sprint } from "../workflow/sprint.ts";
import { type Accounts, accountsOf, type Figures, figuresOf } from "./figures.ts";
import { runHiddenTests } from "./hidden-tests.ts";
import { createMeter, type MeterOptions } from "./meter.ts";
import { scriptFor } from "./script.ts";
import { cardRates } from "./scripted-arm.ts";
import { placeFile, type Task } from "./tasks.ts";

export interface RunOrder extends MeterOptions {
  task: Task;
  settings: Settings;
  /** An empty folder, which takes all that the run makes. */
  folder: string;
  live: boolean;
  cap: number | undefined;
  runTimeoutSeconds: number;
  signal: AbortSignal;
}

export interface Measurement {
  outcome: {
    /** `completed`, or else what stopped the sprint, such as `cap`, `run_timeout` or `revision_limit`. */
    sprint: string;
    reason: string;
    todos: number;
    todos_done: number;
    hidden_tests: "passed" | "failed" | "not_run";
    hidden_output: string;
  };
  models: string[];
  may_mask: boolean;
  figures: Figures;
  accounts: Accounts;
}

/** One whole sprint, with a repository, a workspace, state and, under scripts, a server and a cache of its own. */
export async function measureRun(order: RunOrder): Promise<Measurement> {
  const { task, folder, signal } = order;
  const { config } = order.settings;
  const server = order.live
    ? undefined
    : await startScriptedServer({ script: scriptFor(task), rates: cardRates(config) });
  try {
    const env = { ...order.settings.env, ...server?.env };
    const settings = { config, env };
    const repository = join(folder, "repo");
    for (const file of task.repo) placeFile(repository, file);
    await createRepository({ folder: repository, paths: task.repo.map(({ path }) => path), message: "Start", env });
    const state = { ...env, XDG_STATE_HOME: join(folder, "state") };
    const workspace = resolveWorkspace({ cwd: repository, root: DEFAULT_FOLDER, env: state });
    ensureWorkspace(workspace);

    const { readings, runJob } = createMeter(order);
    const { sprint, row, spend, wallMs, timedOut } = await runSprint({ ...order, settings }, { workspace, runJob });
    const { commit } = sprint.delivery;
    const hidden =
      commit && !signal.aborted
        ? await runHiddenTests({ task, commit, repository, workspace, settings, signal }).catch((error) => {
            // What the sprint cost is still to be reported.
            if (signal.aborted) return undefined;
            return { passed: false, output: String(error) };
          })
        : undefined;

    const models = [...new Set(readings.calls.map(({ model }) => model))].sort();
    const flat = models.some((id) => invocationPrice(parseModelId(id), config) !== undefined);
    const stop = timedOut ? "run_timeout" : readings.hitCallLimit ? "max_invocations" : (row.cause ?? row.status);
    const completed = row.status === "completed";
    return {
      outcome: {
        sprint: signal.aborted ? "interrupted" : completed ? "completed" : stop,
        reason: completed
          ? ""
          : timedOut
            ? `Stopped after ${order.runTimeoutSeconds} s (--run-timeout-seconds).`
            : row.reason,
        todos: sprint.board.todos.length,
        todos_done: sprint.board.todos.filter(({ stage }) => stage === "done").length,
        hidden_tests: hidden ? (hidden.passed ? "passed" : "failed") : "not_run",
        hidden_output: hidden?.output ?? "",
      },
      models,
      may_mask: readings.mayMask,
      figures: figuresOf(readings, spend, wallMs),
      accounts: accountsOf(readings, spend, server && { calls: server.calls, usd: flat ? null : server.bill() }),
    };
  } finally {
    await server?.close();
  }
}

async function runSprint(order: RunOrder, { workspace, runJob }: { workspace: Workspace; runJob: RunJob }) {
  const { task, settings, cap, signal } = order;
  const { promise: fault, reject: onFault } = Promise.withResolvers<never>();
  const { runtime, scheduler, command, close } = await openCoordinator({
    workspace,
    env: settings.env,
    runJob,
    onFault,
  });
  // The arm's config stays in memory, since a provider's address may hold a secret.
  runtime.settings = async () => settings;
  let timer: NodeJS.Timeout | undefined;
  let interrupt = () => {};
  let timedOut = false;
  try {
    const since = performance.now();
    const { milestone, requirements, gates, setup } = task;
    const options = { cap, gates, setup };
    const { work = "" } = await command({ type: "sprint_start", milestone, requirements, yes: true, options });
    interrupt = () => scheduler.apply(work, { type: "interrupt" });
    signal.addEventListener("abort", interrupt);
    if (signal.aborted) interrupt();
    timer = setTimeout(() => {
      timedOut = true;
      interrupt();
    }, order.runTimeoutSeconds * 1000);
    await Promise.race([scheduler.settled(work), fault]);
    const { store } = runtime;
    const sprint = loadWork(store, work) as Sprint;
    const wallMs = performance.now() - since;
    return { sprint, row: requireWork(store, work), spend: spendOf(store, { work }), wallMs, timedOut };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", interrupt);
    await close();
  }
}
