import { join } from "node:path";
import type { Gate, GateResult, GateRun } from "../workflow/evidence.ts";
import { stampOf, statOf } from "./disk.ts";
import { runCommand } from "./gate-result.ts";
import { layoutOf } from "./layout.ts";
import { ensureSetup, type SetupOptions } from "./setup.ts";

export interface PassOptions extends SetupOptions {
  gates: readonly Gate[];
}

/** One pass through set-up and the gates, and what it did to the files. */
export interface Pass {
  run: GateRun;
  /** New files that git does not ignore. */
  made: string[];
  /** Files of the tree that were rewritten or deleted. One that the todo changed counts even if its bytes are the same. */
  touched: string[];
}

/** For a worktree that holds exactly its tree. A failed gate runs again unless `once`. */
export async function passGates(options: PassOptions, once = false): Promise<Pass> {
  const { worktree } = options;
  const failed = await ensureSetup(options);
  const tree = worktree.tree();
  const made = new Set<string>();
  const touched = new Set<string>();
  const ours = (await worktree.clone.changes(worktree.base, tree)).map(({ path }) => path);
  const stamp = (path: string) => {
    const stats = statOf(join(worktree.dir, path));
    return stats && stampOf(stats);
  };

  async function watch(gate: Gate): Promise<GateResult> {
    const before = ours.map(stamp);
    const result = await runCommand(options, gate);
    const { added, changed } = await worktree.differences();
    for (const path of added) made.add(path);
    for (const path of [...changed, ...ours.filter((path, index) => stamp(path) !== before[index])]) touched.add(path);
    // The next gate may use what this one built, but not its edits: a linter's fixes are not in the tree.
    if (changed.length > 0) await worktree.revert();
    return result;
  }

  async function withRerun(gate: Gate, isFirst: boolean): Promise<GateResult> {
    const earlier = isFirst ? [] : await worktree.strays();
    const first = await watch(gate);
    if (first.status !== "failed" || once) return first;
    // A gate that passes only on what its own failure left behind would fail in every fresh checkout.
    await worktree.clean(earlier);
    const second = await watch(gate);
    return second.status === "passed" ? { ...second, output: first.output, flaky: true } : first;
  }

  const results = failed ? [failed] : [];
  if (!failed) for (const gate of options.gates) results.push(await withRerun(gate, results.length === 0));
  const passed = results.every(({ status, advisory }) => status === "passed" || advisory);
  if (!passed) await blameSubmodules(options, tree, results);
  return { run: { tree, passed, results, setupFailed: failed !== undefined }, made: [...made], touched: [...touched] };
}

async function blameSubmodules({ worktree }: PassOptions, tree: string, results: GateResult[]): Promise<void> {
  const missing = (await layoutOf(worktree.clone, tree)).submodules.filter(({ available }) => !available);
  if (missing.length === 0) return;
  const note = `Empty here, because your checkout does not have them: the submodules ${missing.map(({ path }) => path).join(", ")}.`;
  for (const result of results) {
    if (result.status !== "passed") result.output += `\n${note} Run: git submodule update --init --recursive\n`;
  }
}
