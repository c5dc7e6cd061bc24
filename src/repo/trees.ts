import type { FileChange } from "../workflow/evidence.ts";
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
}

const statuses: Record<string, FileChange["status"]> = { A: "added", D: "deleted" };

export function readTrees(store: ObjectStore): Trees {
  const read = (objects: string[], args: string[]) =>
    needing(store, objects, () => git(args, inStore(store, { config: { "core.quotePath": "false" } })));

  const entries = remembered(`entries ${store.dir}`, async (treeish) => {
    const listing = records(await read([treeish], ["ls-tree", "-r", "-z", treeish]));
    return new Map(
      listing.map((record): [string, Entry] => {
        const tab = record.indexOf("\t");
        const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
        return [record.slice(tab + 1), { mode, isSubmodule: mode === "160000", id }];
      }),
    );
  });
  const blob = remembered(`blob ${store.dir}`, (id) => read([id], ["cat-file", "blob", id]));
  const changes = remembered(`changes ${store.dir}`, async (...trees) =>
    parseChanges(await read(trees, ["diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", ...trees, "--"])),
  );

  return {
    entries,
    treeOf: remembered(`tree ${store.dir}`, (commit) => resolve(store, commit, "tree")),
    listFiles: async (treeish) =>
      [...(await entries(treeish))].filter(([, entry]) => !entry.isSubmodule).map(([path]) => path),
    async readFile(treeish, path) {
      const entry = (await entries(treeish)).get(tidyPath(path));
      return entry && !entry.isSubmodule ? blob(entry.id) : undefined;
    },
    changes: async (from, to) => (from === to ? [] : [...(await changes(from, to))]),
    async diff(from, to, { paths = ["."] } = {}) {
      const inside = paths.map(tidyPath).filter(isInside);
      if (inside.length === 0) return "";
      const pathspecs = inside.map((path) => `:(literal)${path}`);
      return read([from, to], ["diff-tree", "-r", "-p", "-M", "--no-ext-diff", from, to, "--", ...pathspecs]);
    },
  };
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

const answers = new Map<string, WeakRef<Promise<unknown>>>();

/** What an object id names never changes, so an answer spares a process for as long as the collector leaves it. */
function remembered<T>(question: string, load: (...ids: string[]) => Promise<T>): (...ids: string[]) => Promise<T> {
  return (...ids) => {
    if (!ids.every(isObjectId)) return load(...ids);
    const key = [question, ...ids].join();
    const known = answers.get(key)?.deref() as Promise<T> | undefined;
    if (known) return known;
    if (answers.size >= 1000) answers.clear();
    const answer = load(...ids);
    answers.set(key, new WeakRef(answer));
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
