import { join } from "node:path";
import { remove, requireUtf8, statOf } from "./disk.ts";
import { asRecords, git, records } from "./git.ts";
import { inStore, type ObjectStore } from "./objects.ts";
import { type Entry, noteTree } from "./trees.ts";

/** How a folder's files differ from its index. Ignored files are left out. */
export interface Differences {
  added: string[];
  /** Modified or deleted. */
  changed: string[];
}

export type IndexFile = ReturnType<typeof openIndex>;

/** An index that only the runtime can reach, over a folder of files. The folder's own `.git` plays no part. */
export function openIndex(
  store: Omit<ObjectStore, "repository">,
  options: { dir: string; file: string; ignoreFile?: string },
) {
  const { dir, file, ignoreFile = "/dev/null" } = options;
  const config = { "core.bare": "false", "core.excludesFile": ignoreFile, "checkout.workers": "0" };
  const variables = { GIT_WORK_TREE: dir, GIT_INDEX_FILE: file };
  const run = (args: string[], input?: string) => git(args, inStore(store, { cwd: dir, config, variables, input }));

  async function differences(skippedFolders: readonly string[]): Promise<Differences> {
    const skips = skippedFolders.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
    const listing = records(await run(["ls-files", "-z", "-t", "-o", "-m", "--exclude-standard", ...skips]));
    const tagged = (tag: string) => listing.filter((line) => line[0] === tag).map((line) => line.slice(2));
    // Git stops at a nested repository, though its files are the agent's work like any others.
    const nested = tagged("?").flatMap((path) => (path.endsWith("/") ? [join(dir, path, ".git")] : []));
    if (!nested.some(statOf)) return { added: tagged("?"), changed: tagged("C") };
    await Promise.all(nested.map(remove));
    return differences(skippedFolders);
  }

  return {
    differences,
    async checkOut(tree: string): Promise<void> {
      await remove(`${file}.lock`);
      await run(["read-tree", "--reset", "-u", tree]);
    },
    async stageChanged(except: readonly string[]): Promise<void> {
      const pathspecs = [".", ...except.map((path) => `:(exclude,literal)${path}`)];
      await run(["add", "--update", "--pathspec-from-file=-", "--pathspec-file-nul"], asRecords(pathspecs));
    },
    async stagePaths(paths: readonly string[]): Promise<void> {
      if (paths.length === 0) return;
      requireUtf8(dir, paths);
      await run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], asRecords(paths));
    },
    /** Gives each path its entry, or takes it out if it has none. */
    async set(paths: readonly string[], entries: ReadonlyMap<string, Entry>): Promise<void> {
      const lines = paths.flatMap((path) => {
        const entry = entries.get(path);
        return entry ? [`${entry.mode} ${entry.id}\t${path}`] : [];
      });
      await run(["update-index", "--force-remove", "-z", "--stdin"], asRecords(paths));
      if (lines.length > 0) await run(["update-index", "-z", "--index-info"], asRecords(lines));
    },
    listIgnored: async () => records(await run(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])),
    writeTree: async () => noteTree(store, (await run(["write-tree"])).trim()),
    removeUntracked: () => run(["clean", "-ffdxq"]),
  };
}
