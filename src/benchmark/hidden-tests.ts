import { dirname, join } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import type { Settings } from "../coordinator/settings.ts";
import { openClone } from "../repo/clone.ts";
import { detectCommands } from "../repo/detect.ts";
import { makeFolder, remove } from "../repo/disk.ts";
import { ensureSetup } from "../repo/setup.ts";
import { openWorktree } from "../repo/worktree.ts";
import { openShell } from "../sandbox/shell.ts";
import { placeFile, type Task } from "./tasks.ts";

const OUTPUT_BYTES = 2_000;

/** Lays the hidden tests over a fresh copy of the delivered commit, and runs them as a gate is run. */
export async function runHiddenTests(options: {
  task: Task;
  commit: string;
  repository: string;
  workspace: Workspace;
  settings: Settings;
  signal: AbortSignal;
}): Promise<{ passed: boolean; output: string }> {
  const { task, commit, repository, workspace, signal } = options;
  const { config, env } = options.settings;
  const clone = await openClone({ repository, stateDir: workspace.stateDir, env });
  await clone.fetch(commit, "hidden");
  const tree = await clone.treeOf(commit);
  const worktree = await openWorktree({ clone, name: "hidden-1", base: commit, tree, byProducts: [], copy: [] });
  const shell = openShell({ settings: config.sandbox, env, workspace, repository, readable: [clone.dir] });
  const timeoutMs = config.limits.gate_seconds * 1000;
  try {
    const setup = task.setup ?? (await detectCommands({ clone, tree, subfolder: "" })).setup;
    const failed = await ensureSetup({ worktree, shell, setup, timeoutMs, signal, onCommand() {} });
    if (failed) return { passed: false, output: failed.output.slice(-OUTPUT_BYTES) };
    const cwd = worktree.dir;
    for (const file of task.hidden) {
      // The team may have left a link where a test goes, which would lead this write out of the worktree.
      await makeFolder(cwd, dirname(file.path));
      await remove(join(cwd, file.path));
      placeFile(cwd, file);
    }
    const command = task.hidden_test;
    const result = await shell.run({ command, cwd, access: "write", timeoutMs, signal, maxBytes: OUTPUT_BYTES });
    const passed = result.ended === "exited" && result.exitCode === 0;
    return { passed, output: passed ? "" : result.output };
  } finally {
    await shell.close();
  }
}
