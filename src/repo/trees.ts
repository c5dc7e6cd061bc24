import type { FileChange } from "../workflow/evidence.ts";
import { remembered } from "./answers.ts";
import { git, records } from "./git.ts";
import { inStore, isObjectId, needing, type ObjectStore, resolve } from "./objects.ts";
import { isInside, tidyPath } from "./paths.ts";

export interface Entry {
  mode: string;
  isSubmodule: boolean;
  id: string;
}

export interface Trees {
  treeOf(commit: string): Promise<string>;
  /** Everything but folders, by path. */
  entries(treeish: string): Promise<ReadonlyMap<string, Entry>>;
  /** Without submodules. */
  listFiles(treeish: string): Promise<string[]>;
  /** Undefined for a folder, a submodule and a path that is not there. A link gives its target's name. */
  readFile(treeish: string, path: string): Promise<string | undefined>;
  /** A rename is a deletion and an addition. */
  changes(from: string, to: string): Promise<FileChange[]>;
  diff(from: string, to: string, options?: { paths?: readonly string[] }): Promise<string>;
  /** The diff as `git apply` needs it: each file's own bytes, and binary files in full. */
  patch(from: string, to: string): Promise<Buffer>;
}

const DIFF = ["diff-tree", "-r", "-p", "-M", "--no-ext-diff"];
const statuses: Record<string, FileChange["status"]> = { A: "added", D: "deleted" };

function ask<T>(store: { dir: string }, question: string, objects: string[], load: () => Promise<T>): Promise<T> {
  return objects.every(isObjectId) ? remembered([store.dir, question, ...objects].join(), load) : load();
}

export function treeOf(store: ObjectStore, treeish: string): Promise<string> {
  return ask(store, "tree", [treeish], async () => noteTree(store, await resolve(store, treeish, "tree")));
}

/** Spares `treeOf` a process for a tree that git has just named, or for a commit that was made from it. */
export function noteTree(store: { dir: string }, tree: string, commit = tree): string {
  void ask(store, "tree", [commit], async () => tree);
  return tree;
}

export function readTrees(store: ObjectStore): Trees {
  const read = (objects: string[], args: string[], encoding?: "latin1") =>
    needing(store, objects, () => git(args, inStore(store, { config: { "core.quotePath": "false" }, encoding })));

  async function entries(treeish: string) {
    const tree = await treeOf(store, treeish);
    // If the clone was lost, only a commit can be fetched again.
    return ask(store, "entries", [tree], async () =>
      parseEntries(await read([treeish], ["ls-tree", "-r", "-z", tree])),
    );
  }
  const blob = (id: string) => ask(store, "blob", [id], () => read([id], ["cat-file", "blob", id]));

  return {
    entries,
    treeOf: (commit) => treeOf(store, commit),
    listFiles: async (treeish) =>
      [...(await entries(treeish))].filter(([, entry]) => !entry.isSubmodule).map(([path]) => path),
    async readFile(treeish, path) {
      const entry = (await entries(treeish)).get(tidyPath(path));
      return entry && !entry.isSubmodule ? blob(entry.id) : undefined;
    },
    async changes(from, to) {
      const [before, after] = await Promise.all([treeOf(store, from), treeOf(store, to)]);
      if (before === after) return [];
      const args = ["diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", before, after, "--"];
      return parseChanges(await ask(store, "changes", [before, after], () => read([from, to], args)));
    },
    async diff(from, to, { paths = ["."] } = {}) {
      const pathspecs = paths
        .map(tidyPath)
        .filter(isInside)
        .map((path) => `:(literal)${path}`);
      if (pathspecs.length === 0) return "";
      const args = [...DIFF, from, to, "--", ...pathspecs];
      return ask(store, `diff ${pathspecs.join("\0")}`, [from, to], () => read([from, to], args));
    },
    patch: async (from, to) =>
      Buffer.from(await read([from, to], [...DIFF, "--binary", from, to, "--"], "latin1"), "latin1"),
  };
}

/** Each record is `MODE TYPE ID\tPATH`, and a mode has six digits. */
function parseEntries(output: string): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const record of records(output)) {
    const tab = record.indexOf("\t");
    const mode = record.slice(0, 6);
    const id = record.slice(record.indexOf(" ", 7) + 1, tab);
    entries.set(record.slice(tab + 1), { mode, isSubmodule: mode === "160000", id });
  }
  return entries;
}

/** `--raw` gives two records a file, and then `--numstat` one, in the same order. */
function parseChanges(output: string): FileChange[] {
  const fields = records(output);
  const count = fields.length / 3;
  return fields.slice(count * 2).map((numbers, index) => {
    const [added, deleted] = numbers.split("\t");
    return {
      path: fields[index * 2 + 1] ?? "",
      status: statuses[fields[index * 2]?.at(-1) ?? ""] ?? "modified",
      added: Number(added) || 0,
      deleted: Number(deleted) || 0,
    };
  });
}
