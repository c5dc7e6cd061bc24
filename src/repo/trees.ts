import type { FileChange } from "../workflow/evidence.ts";
import { git, records } from "./git.ts";
import { inStore, needing, type ObjectStore, resolve } from "./objects.ts";
import { tidyPath } from "./paths.ts";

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

  const entries = remembered(16, async (treeish) => {
    const listing = records(await read([treeish], ["ls-tree", "-r", "-z", treeish]));
    return new Map(
      listing.map((record): [string, Entry] => {
        const tab = record.indexOf("\t");
        const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
        return [record.slice(tab + 1), { mode, isSubmodule: mode === "160000", id }];
      }),
    );
  });
  const blob = remembered(16, (id) => read([id], ["cat-file", "blob", id]));
  const changes = remembered(16, async (...trees) =>
    parseChanges(await read(trees, ["diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", ...trees, "--"])),
  );

  return {
    entries,
    treeOf: remembered(64, (commit) => resolve(store, commit, "tree")),
    listFiles: async (treeish) =>
      [...(await entries(treeish))].filter(([, entry]) => !entry.isSubmodule).map(([path]) => path),
    async readFile(treeish, path) {
      const entry = (await entries(treeish)).get(tidyPath(path));
      return entry && !entry.isSubmodule ? blob(entry.id) : undefined;
    },
    changes: async (from, to) => (from === to ? [] : [...(await changes(from, to))]),
    async diff(from, to, { paths = ["."] } = {}) {
      const inside = paths.map(tidyPath).filter((path) => !/^\/|^$|^\.\.(\/|$)|\0/.test(path));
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

/** What an object id names never changes, so the latest answers spare a process each. */
function remembered<T>(size: number, load: (...ids: string[]) => Promise<T>): (...ids: string[]) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (...ids) => {
    if (!ids.every((id) => /^[0-9a-f]{40,}$/.test(id))) return load(...ids);
    const key = ids.join();
    const answer = answers.get(key) ?? load(...ids);
    answers.delete(key);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    const [oldest] = answers.keys();
    if (oldest && answers.size > size) answers.delete(oldest);
    return answer;
  };
}
