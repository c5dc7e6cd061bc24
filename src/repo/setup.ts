import { createHash } from "node:crypto";
import { join, posix } from "node:path";
import type { GateResult } from "../workflow/evidence.ts";
import type { Clone } from "./clone.ts";
import { reachOf } from "./command-reach.ts";
import { readNote, remove, statOf, writeWhole } from "./disk.ts";
import { type CommandHost, runCommand } from "./gate-result.ts";
import { copiedDependencies, dependenciesChanged, isLockfile, runsInstallScripts, shapesInstall } from "./manifests.ts";
import { isWithin } from "./paths.ts";
import { putInCache, takeFromCache } from "./setup-cache.ts";
import { findOutputs, isBuilt, stampOutputs, tidyOutputs } from "./setup-outputs.ts";
import type { Worktree } from "./worktree.ts";

export interface SetupOptions extends CommandHost {
  setup: readonly string[];
}

/** The last set-up that succeeded in a worktree. */
interface SetupNote {
  key: string;
  /** Present if set-up built something, which is good for this tree alone. */
  builtFrom?: string;
  stamps: [string, string][];
}

/**
 * Runs set-up unless it is still good for the worktree, which must hold exactly its tree. The tree that it holds
 * afterwards may have newer lockfiles. Returns the command that failed, if one did.
 */
export async function ensureSetup(options: SetupOptions): Promise<GateResult | undefined> {
  const { worktree, setup } = options;
  if (setup.length + worktree.outputs().length === 0) return undefined;
  const given = worktree.tree();
  const noteFile = join(worktree.notes, "setup.json");
  const note = await readNote<SetupNote>(noteFile);
  const key = await keyOf(worktree.clone, given, setup);
  const installed = note?.key === key && (await tidyOutputs(worktree, given, note.stamps));
  if (installed && (note.builtFrom ?? given) === given) return undefined;

  const unbuilt = () => worktree.outputs().filter((path) => !isBuilt(worktree.dir, path));
  await remove(noteFile);
  await worktree.setOutputs(installed ? unbuilt() : []);
  await worktree.clean();
  const cached = installed ? undefined : await takeFromCache(worktree, given, key);
  const runs = !cached || cached.builds;
  const failed = runs ? await runAll(options) : undefined;
  await worktree.setOutputs([]);
  if (failed) {
    await worktree.restore(given);
    return failed;
  }

  await worktree.setOutputs(await findOutputs(worktree));
  const tree = runs ? await keepLockfiles(worktree, given) : given;
  if (runs) await worktree.restore(tree);
  const outputs = unbuilt();
  const builds = outputs.length < worktree.outputs().length || setup.some((command) => installsProject.test(command));
  const stamps = await stampOutputs(worktree);
  const done = { key: await keyOf(worktree.clone, tree, setup), builtFrom: builds ? tree : undefined };
  await putInCache(worktree, done.key, { outputs, builds }, stamps.keys());
  await writeWhole(noteFile, JSON.stringify({ ...done, stamps: [...stamps] } satisfies SetupNote));
  return undefined;
}

/** Without `-e`, pip copies the sources in among the dependencies. */
const installsProject = /\bpip3? install(?![^&;|]*\s(-e|--editable)\b)[^&;|]*\s['"]?\.(\[|['"\s]|$)/;

async function runAll(options: SetupOptions): Promise<GateResult | undefined> {
  for (const command of options.setup) {
    const result = await runCommand(options, { command, advisory: false }, "registries");
    if (result.status !== "passed") return result;
  }
  return undefined;
}

/** Agents have no network, so they add a dependency to the manifest, and set-up brings the lockfile up to date. */
async function keepLockfiles(worktree: Worktree, tree: string): Promise<string> {
  if (!(await dependenciesChanged(worktree.clone, worktree.base, tree))) return tree;
  const { changed } = await worktree.differences();
  const updated = changed.filter((path) => isLockfile(path) || posix.basename(path) === "go.mod");
  // Go builds nothing without this file, so the first dependency brings it into the repository.
  const created = worktree.outputs().filter((path) => posix.basename(path) === "go.sum");
  await worktree.setOutputs(worktree.outputs().filter((path) => !created.includes(path)));
  return worktree.adopt([...updated, ...created].filter((path) => statOf(join(worktree.dir, path))));
}

async function keyOf(clone: Clone, tree: string, setup: readonly string[]): Promise<string> {
  const commands = [...setup, runsInstallScripts];
  const { named } = await reachOf({ clone, tree, commands });
  const copied = await copiedDependencies(clone, tree, setup);
  const isInput = (path: string) =>
    shapesInstall(path) || named.has(path) || (copied.size > 0 && isWithin(path, copied));
  const inputs = [...(await clone.entries(tree))].filter(([path]) => isInput(path));
  // Native modules are compiled for one version of Node.
  const machine = [process.version, process.arch];
  return createHash("sha256")
    .update(JSON.stringify([setup, machine, inputs]))
    .digest("hex")
    .slice(0, 32);
}
