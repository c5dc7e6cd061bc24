import { join, resolve } from "node:path";
import { type Env, loadEnv } from "../config/env.ts";
import type { Config } from "../config/schema.ts";
import { agreeTerms } from "../coordinator/terms.ts";
import { UsageError } from "../errors.ts";
import { isTracked } from "../repo/checkout.ts";
import { sandboxProblem } from "../sandbox/availability.ts";
import { type Arm, type ArmChoice, loadArms, type Mechanism, mechanismsCompared } from "./arms.ts";
import { earlierReports } from "./history.ts";
import type { MeterOptions } from "./meter.ts";
import { SCENARIO, SCENARIO_FILE } from "./scenario.ts";
import { onScriptedModels } from "./scripted-arm.ts";
import { loadTasks, shippedTasksFolder, type Task } from "./tasks.ts";

const HISTORY_EVENTS = 50;
/** Node's timers fire at once past 2^31 ms. */
const MOST_SECONDS = 14 * 24 * 3600;

interface Bounds extends Omit<MeterOptions, "history"> {
  repetitions: number;
  runTimeoutSeconds: number;
  cap?: number;
}

export interface BenchmarkOptions extends ArmChoice, Bounds {
  tasks?: string;
  sandbox: boolean;
  keepWorkspaces: "none" | "failures" | "all";
  outputDir?: string;
}

export interface Plan extends Bounds, MeterOptions {
  live: boolean;
  sandbox: boolean;
  arms: [Arm, Arm];
  mechanisms: Mechanism[];
  tasks: Task[];
  env: Env;
  /** What the owner should know before anything is spent. */
  notes: string[];
}

/** Everything that can be checked before the first run. It throws a `UsageError`, and spends nothing. */
export async function planBenchmark(options: BenchmarkOptions): Promise<Plan> {
  const { live = false, cap, workspace } = options;
  if (live && !cap)
    throw new UsageError("--live spends money, so it needs a cap on all its runs together, such as --cap 20");
  if (Math.max(options.callTimeoutSeconds, options.runTimeoutSeconds) > MOST_SECONDS)
    throw new UsageError(`A timeout may be at most ${MOST_SECONDS} seconds.`);
  const shipped = shippedTasksFolder();
  const folder = options.tasks === undefined ? undefined : resolve(options.cwd, options.tasks);
  const tasks = folder ? await loadTasks(folder) : [...(live ? await loadTasks(shipped) : []), SCENARIO];
  const unsolved = !live && tasks.find(({ solution }) => solution.length === 0);
  if (unsolved)
    throw new UsageError(
      `The task ${unsolved.name} has no solution/ for the scripted team to write. Add one, or use --live.`,
    );

  // Under scripts, every command of the built-in task is our own.
  const sandbox = options.sandbox && (live || folder !== undefined);
  const hide = [folder ?? shipped, SCENARIO_FILE, join(workspace.root, ".env"), workspace.machineDir];
  const given = await loadArms(options);
  const prepare = (arm: Arm): Arm => {
    const { name, config } = live ? arm : onScriptedModels(arm);
    return { name, config: isolated(config, sandbox, hide) };
  };
  const arms: [Arm, Arm] = [prepare(given[0]), prepare(given[1])];
  const mechanisms = mechanismsCompared(arms);

  const { PATH, HOME } = options.env;
  const env = live
    ? await loadEnv({ workspace, env: options.env, isTracked: (file) => isTracked(file, options.env) })
    : { PATH, HOME };
  const notes: string[] = [];
  for (const { name, config } of live ? arms : []) {
    const terms = await agreeTerms({ settings: { config, env }, scope: "sprint", options: { cap } });
    notes.push(`${name}: ${terms.notes.join(" ")}`);
  }
  const problem = !live && sandbox && (await sandboxProblem(env));
  if (problem) throw new UsageError(problem);
  const history = earlierReports(mechanisms.length > 0 ? HISTORY_EVENTS : 0);
  return { ...options, live, sandbox, arms, mechanisms, tasks, env, notes, history };
}

/** Drops what belongs to the owner's own repository, or would reach beyond the run. */
function isolated(config: Config, enabled: boolean, hide: string[]): Config {
  return {
    ...config,
    delivery: "branch",
    gates: undefined,
    setup: undefined,
    sandbox: { ...config.sandbox, enabled, copy: [], hide: [...(config.sandbox.hide ?? []), ...hide] },
    sprint: { ...config.sprint, start_mode: "auto" },
    research_defaults: { ...config.research_defaults, files: [] },
  };
}
