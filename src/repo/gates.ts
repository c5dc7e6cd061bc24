import { join, posix } from "node:path";
import type { GateRun } from "../workflow/evidence.ts";
import { statOf } from "./disk.ts";
import { type Pass, type PassOptions, passGates } from "./gate-pass.ts";
import { isLockfile, shapesInstall } from "./manifests.ts";
import { inSeries, lookAlikes } from "./suspects.ts";

/**
 * Set-up, then the gates, in a worktree that has just been opened or restored. `run.tree` is its tree less the
 * by-products found in it, and with the lockfiles that a changed dependency calls for.
 */
export async function runGates(options: PassOptions): Promise<{ run: GateRun; byProducts: string[] }> {
  const { worktree } = options;
  const { clone, base, byProducts, planned } = worktree;
  const unplanned = (path: string) => !planned.has(path);
  const learn = (paths: readonly string[]) => {
    for (const path of paths.filter(unplanned)) byProducts.add(path);
  };

  const baseFiles = await clone.entries(base);
  const changes = await clone.changes(base, worktree.tree());
  const isUnwantedLockfile = (path: string) =>
    isLockfile(path) &&
    !/\.sum$/.test(path) &&
    !baseFiles.has(path) &&
    ["package.json", "pyproject.toml", "Cargo.toml"].some((name) =>
      baseFiles.has(posix.join(posix.dirname(path), name)),
    );
  learn(changes.map(({ path }) => path).filter(isUnwantedLockfile));
  const known = changes.map(({ path }) => path).filter((path) => byProducts.has(path));

  if (known.length > 0) await worktree.replace(known, base);
  let pass = await passGates(options);
  learn(pass.made);

  async function weedOut(suspects: readonly string[]) {
    const open = suspects.filter((path) => unplanned(path) && !byProducts.has(path) && !shapesInstall(path));
    if (open.length === 0) return;
    const outcome = await tryWithout(options, pass, open);
    learn(outcome.byProducts);
    pass = outcome.pass;
  }

  if (changes.length === 0) {
    // Learning now which tracked files the tests rewrite spares every todo the trial.
    if (pass.run.results.every(({ status }) => status === "passed" || status === "failed")) await weedOut(pass.touched);
  } else if (pass.run.passed) {
    const changed = new Set(changes.map(({ path }) => path));
    await weedOut(pass.touched.filter((path) => changed.has(path)));
    const { tree } = pass.run;
    const [left, entries] = await Promise.all([clone.changes(base, tree), clone.entries(tree)]);
    if (options.gates.length > 0)
      await weedOut(lookAlikes({ changes: left, byProducts, base: baseFiles, tree: entries }));
  }
  return { run: pass.run, byProducts: [...byProducts].sort() };
}

/**
 * Runs the gates with the suspects absent. What they make again is a by-product; a source file that a formatter
 * rewrote is not. The tree without the by-products is kept only if it passes too.
 */
async function tryWithout(options: PassOptions, pass: Pass, suspects: readonly string[]) {
  const { worktree } = options;
  await worktree.replace(suspects);
  const trial = await passGates(options, true);
  const isRenamed = inSeries(pass.made, trial.made);
  const byProducts = suspects.filter((path) => statOf(join(worktree.dir, path)) || isRenamed(path));
  await worktree.restore(pass.run.tree);
  if (byProducts.length === 0) return { pass, byProducts };

  const lean = await worktree.replace(byProducts, worktree.base);
  if (lean === pass.run.tree) return { pass, byProducts };
  const final = lean === trial.run.tree && trial.run.passed ? trial : await passGates(options);
  if (final.run.passed) return { pass: final, byProducts };
  await worktree.restore(pass.run.tree);
  return { pass, byProducts: [] };
}
