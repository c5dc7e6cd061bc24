import { createHash } from "node:crypto";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { resetAgentGit } from "./agent-git.ts";
import type { Clone } from "./clone.ts";
import { type Copies, findCopies, placeCopies } from "./copies.ts";
import { makeFolder, readNote, remove, requireUtf8, statOf, writeWhole } from "./disk.ts";
import { inTurn } from "./in-turn.ts";
import { type Differences, openIndex } from "./index-file.ts";
import { findStrays, type Layout, layoutOf, resetFolderModes } from "./layout.ts";
import { litterPatterns, selfDeclaredLitter } from "./litter.ts";
import { isObjectId, needing, resolve } from "./objects.ts";
import { isInside, isWithin, safeName, tidyPath } from "./paths.ts";
import { hasMoreThanGitKeeps, stage } from "./snapshot.ts";
import { takeSpare } from "./spares.ts";
import { foldersFor } from "./worktree-folders.ts";

export interface Worktree {
  readonly dir: string;
  /** The id of a tree that holds the files, without by-products. */
  snapshot(): Promise<string>;
  /** Leaves exactly `tree`, set-up's output and the files of `sandbox.copy`. */
  restore(tree: string): Promise<void>;

  // The rest serves set-up and gates.
  readonly clone: Clone;
  readonly base: string;
  /** A folder beside the worktree that no agent can reach. */
  readonly notes: string;
  /** Files that gates make or rewrite. A snapshot leaves them as they were. */
  readonly byProducts: Set<string>;
  /** The plan's files, which are never by-products. */
  readonly planned: ReadonlySet<string>;
  /** The tree of the last snapshot or restore. */
  tree(): string;
  /** The files and dependency folders that set-up made. */
  outputs(): readonly string[];
  setOutputs(paths: readonly string[]): Promise<void>;
  /** What has changed since the last snapshot or restore, by-products included. */
  differences(): Promise<Differences>;
  /** The topmost paths that a restore would remove. */
  strays(): Promise<string[]>;
  /** A restore for when no file of the tree has changed. `spared` strays stay. */
  clean(spared?: readonly string[]): Promise<void>;
  /** Puts back the tree's own files, and removes nothing. */
  revert(): Promise<void>;
  /** A snapshot that takes in these files and no other change. */
  adopt(paths: readonly string[]): Promise<string>;
  /** Restores and returns a tree like the present one, with these paths as they are in `source`, or absent. */
  replace(paths: readonly string[], source?: string): Promise<string>;
}

interface WorktreeOptions {
  clone: Clone;
  /** ID-SLOT, where the slot has no dash. */
  name: string;
  base: string;
  tree: string;
  byProducts: readonly string[];
  /** `sandbox.copy` */
  copy: readonly string[];
  planned?: readonly string[];
}

/** The worktree `name`, with HEAD at `base` and exactly `tree` in its files, whatever was left there before. */
export async function openWorktree(options: WorktreeOptions): Promise<Worktree> {
  const { clone, base } = options;
  const name = safeName(options.name);
  const { dir, notes, index: indexFile } = foldersFor(clone.stateDir, name);
  const ignoreFile = join(notes, "ignore");
  const index = openIndex(clone, { dir, file: indexFile, ignoreFile });
  const planned = new Set(options.planned?.map(tidyPath).filter(isInside));
  const byProducts = new Set(options.byProducts).difference(planned);
  const [baseFiles] = await Promise.all([clone.entries(base), clone.entries(options.tree)]);
  const ignored = `${litterPatterns([...baseFiles.keys(), ...planned]).join("\n")}\n`;

  let current = options.tree;
  let outputs = (await readNote<string[]>(join(notes, "outputs.json"))) ?? [];
  let copies: Copies = new Map();
  let laidOut: { tree: string; layout: Layout } | undefined;

  async function layoutNow() {
    if (laidOut?.tree !== current) laidOut = { tree: current, layout: await layoutOf(clone, current) };
    return laidOut.layout;
  }

  async function strays() {
    const layout = await layoutNow();
    copies = await findCopies(clone.repository, options.copy, layout);
    const kept = [...outputs, ...copies.keys()].filter((path) => !isWithin(path, layout.files));
    return findStrays(dir, layout, new Set(kept));
  }

  async function sweep(spared: readonly string[] = []) {
    const stay = new Set(spared);
    const found = await strays();
    await Promise.all(found.map((path) => stay.has(path) || remove(join(dir, path))));
    return found;
  }

  /** What is on disk without being a file of the tree. */
  async function furnish() {
    for (const { path, commit, available } of (await layoutNow()).submodules) {
      await makeFolder(dir, path);
      const file = join(notes, `index-${createHash("sha256").update(path).digest("hex")}`);
      if (available) await openIndex(clone, { dir: join(dir, path), file, ignoreFile }).checkOut(commit);
    }
    await placeCopies(dir, copies, join(notes, "copies.json"));
  }

  async function checkOut(tree: string) {
    if (!statOf(dir)?.isDirectory()) await remove(dir);
    for (const folder of [dir, notes]) mkdirSync(folder, { recursive: true });
    writeFileSync(ignoreFile, ignored);
    current = await clone.treeOf(tree);
    // A stray that cannot be named goes with the whole folder, in the second attempt.
    requireUtf8(dir, await sweep());
    await index.checkOut(tree);
    await furnish();
    resetFolderModes(dir, await layoutNow(), statSync(notes).mode);
    const head = isObjectId(base) ? base : await resolve(clone, base, "object");
    await resetAgentGit(clone, { name, dir, head, index: indexFile, ignored });
  }

  const restore = (tree: string) =>
    needing(clone, [base, tree], () =>
      checkOut(tree).catch(async (error) => {
        // Whatever was damaged, the next attempt starts from nothing.
        await Promise.all([remove(dir), remove(notes)]);
        outputs = [];
        throw error;
      }),
    );

  async function differences(): Promise<Differences> {
    const folders = outputs.filter((path) => !path.endsWith("/") && statOf(join(dir, path))?.isDirectory());
    const { added, changed } = await index.differences(folders);
    const litter = new Set([...outputs, ...selfDeclaredLitter(added)]);
    const isNew = (path: string) => !copies.has(path) && (planned.has(path) || !isWithin(path, litter));
    return { changed, added: added.filter(isNew) };
  }

  async function snapshot(): Promise<string> {
    const [found, tracked] = await Promise.all([differences(), planned.size > 0 ? clone.entries(current) : baseFiles]);
    const brought = new Set([...outputs, ...copies.keys()]);
    const expected = [...planned].filter((path) => !tracked.has(path) && !isWithin(path, brought));
    const staged = await stage({ dir, index, found, base: baseFiles, byProducts, expected });
    if (!staged) return current;
    current = await index.writeTree();
    // Entered without their times, these are written anew by the next restore, as any other checkout would have them.
    const mode = statSync(notes).mode;
    const unusual = [...found.changed, ...found.added].filter((path) => hasMoreThanGitKeeps(join(dir, path), mode));
    if (unusual.length > 0) await index.set(unusual, await clone.entries(current));
    // Git lists a nested repository only once the file that it replaced has left the index.
    for (const path of found.changed) {
      if (statOf(join(dir, path, ".git")) && !(await clone.entries(current)).has(path)) return snapshot();
    }
    return current;
  }

  const worktree: Worktree = {
    dir,
    clone,
    base,
    notes,
    byProducts,
    planned,
    differences,
    strays,
    clean: (spared) => sweep(spared).then(furnish),
    snapshot: () => inTurn(dir, snapshot),
    restore: (tree) => inTurn(dir, () => restore(tree)),
    tree: () => current,
    revert: () => index.checkOut(current),
    outputs: () => outputs,
    async setOutputs(paths) {
      outputs = [...paths];
      await writeWhole(join(notes, "outputs.json"), JSON.stringify(outputs));
    },
    async adopt(paths) {
      if (paths.length === 0) return current;
      await index.stagePaths(paths);
      current = await index.writeTree();
      return current;
    },
    async replace(paths, source) {
      await index.set(paths, source === undefined ? new Map() : await clone.entries(source));
      await restore(await index.writeTree());
      return current;
    },
  };
  for (const folder of [dirname(dir), notes]) mkdirSync(folder, { recursive: true });
  takeSpare(clone.stateDir, { dir, index: indexFile });
  await worktree.restore(options.tree);
  return worktree;
}
