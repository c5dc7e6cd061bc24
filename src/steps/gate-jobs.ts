import { clip } from "../context/markdown.ts";
import { runGates } from "../repo/gates.ts";
import { startingCommit } from "../repo/starting-commit.ts";
import { guardedChanges } from "../repo/test-guard.ts";
import { JobError } from "../workflow/failure.ts";
import type { JobResult, JobSpec } from "../workflow/job.ts";
import { describeRun } from "../workflow/setback.ts";
import { commandOptions, commandsFor, type Site, worktreeAt } from "./site.ts";

/** Runs the gates before anything is spent. A gate that cannot give a verdict now never will, so that ends the work. */
export async function runBaseline(site: Site, spec: Extract<JobSpec, { type: "baseline" }>): Promise<JobResult> {
  const base = await startingCommit(site.clone, { ...spec, work: site.order.work.id });
  const tree = await site.clone.treeOf(base);
  if (spec.empty) {
    const run = { tree, passed: true, results: [], setupFailed: false };
    return { type: "baseline", base, run, byProducts: [], detected: [] };
  }
  const [worktree, commands] = await Promise.all([
    worktreeAt(site, { slot: spec.slot, base, tree }),
    commandsFor(site, tree),
  ]);
  const { run, byProducts } = await runGates({ ...commandOptions(site, worktree), ...commands });
  const broken = run.results.find(
    ({ status, advisory }) => run.setupFailed || (!advisory && status !== "passed" && status !== "failed"),
  );
  if (broken) {
    const fix = run.setupFailed
      ? "Fix it, or name the set-up with --setup CMD. A private registry goes in sandbox.hosts."
      : broken.status === "timed_out"
        ? "Raise limits.gate_seconds, or name another gate with --gate CMD."
        : "Install what it needs with --setup CMD, or name another gate with --gate CMD.";
    const cause = describeRun({ ...run, results: [broken] });
    const lines = [`Before any change: ${cause} ${fix}`, clip(broken.output.trim(), 1_500)];
    throw new JobError("setup", lines.join("\n").trim());
  }
  return {
    type: "baseline",
    base,
    run: { ...run, tree },
    byProducts,
    detected: site.host.config.gates ? [] : commands.gates,
  };
}

export async function runTodoGates(site: Site, spec: Extract<JobSpec, { type: "gates" }>): Promise<JobResult> {
  const { clone } = site;
  const { place, planned, conflicts } = spec;
  const [worktree, commands] = await Promise.all([
    worktreeAt(site, place, planned),
    commandsFor(site, place.tree),
    // Asked early, so that the gates do not wait for it.
    clone.changes(place.base, place.tree),
  ]);
  const { run, byProducts } = await runGates({ ...commandOptions(site, worktree), ...commands });
  // A clean merge's changes were guarded on the todo's own tree, and every other todo waits for its verdict.
  const [changes, guarded, conflicted] = await Promise.all([
    spec.verdictOnly ? [] : clone.changes(place.base, run.tree),
    spec.verdictOnly ? [] : guardedChanges({ clone, from: place.base, to: run.tree, gates: commands.gates }),
    Promise.all(conflicts.map((path) => clone.readFile(run.tree, path))),
    run.tree === place.tree || clone.pin(site.order.work.id, `gated-${site.order.job.lane}`, run.tree),
  ]);
  const unresolved = conflicts.filter((_, index) => /^(<{7}|>{7}) /m.test(conflicted[index] ?? ""));
  return { type: "gates", run, byProducts, changes, guarded, unresolved };
}
