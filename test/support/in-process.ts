import { onTestFinished } from "vitest";
import { ensureWorkspace, resolveWorkspace } from "../../src/config/workspace.ts";
import { openCoordinator } from "../../src/coordinator/coordinator.ts";
import { requireWork } from "../../src/store/work.ts";
import { viewWork } from "../../src/ui/work-view.ts";

/** The project's coordinator in this process, which costs far less than a CLI run. Commands resolve once their work rests. */
export async function inProcess(project, overrides = {}) {
  const { repo: cwd, env } = project;
  const workspace = resolveWorkspace({ cwd, env });
  ensureWorkspace(workspace);
  const onFault = (error) => {
    throw error;
  };
  const coordinator = await openCoordinator({ workspace, env, onFault, ...overrides });
  onTestFinished(() => coordinator.close());
  const { store } = coordinator.runtime;
  const warnings = [];
  coordinator.runtime.subscribe((update) => update.kind === "budget" && warnings.push(update.text));

  async function run(command, options) {
    const { work, notes } = await coordinator.command({ ...command, options: { sandbox: false, ...options } });
    await coordinator.scheduler.settled(work);
    return { ...viewWork(store, requireWork(store, work), []), notes };
  }

  return {
    coordinator,
    store,
    warnings,
    do: (options, task = "Greet the world") => run({ type: "do", task, cwd }, options),
    resume: (id, options) => run({ type: "resume", id }, options),
    sprint(count, options) {
      const requirements = Array.from({ length: count }, (_, index) => `Part ${index + 1} exists`);
      return run({ type: "sprint_start", cwd, milestone: "Parts", requirements, yes: true }, options);
    },
  };
}
