import { JobError } from "../workflow/failure.ts";
import { asUser, inspectCheckout, withoutFilters } from "./checkout.ts";
import { fetchArgs, firstLine, git, records, tryGit } from "./git.ts";
import { inTurn } from "./in-turn.ts";
import { createSmallBranch } from "./new-branch.ts";
import { needing, type ObjectStore } from "./objects.ts";
import { foldersOf } from "./paths.ts";

export interface Delivery {
  commit: string;
  branch: string;
}

export type MergeOutcome = { merged: true } | { merged: false; reason: string };

/** Git's own rules for a ref name, which also keep a name from being read as an option or a refspec. */
const unusable = /^$|^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$|^(HEAD|@)$/u;

export async function deliver(store: ObjectStore, delivery: Delivery): Promise<string> {
  const { commit } = delivery;
  if (unusable.test(delivery.branch)) throw new JobError("internal", `"${delivery.branch}" is not a branch name.`);
  return inUserRepository(store, commit, async () => {
    const branches = await listBranches(store);
    // A branch called `tightship` rules out every `tightship/NAME`.
    const blocked = foldersOf(delivery.branch).some((folder) => branches.has(folder));
    const wanted = blocked ? delivery.branch.replaceAll("/", "-") : delivery.branch;
    const nameAt = (attempt: number) => (attempt === 1 ? wanted : `${wanted}-${attempt}`);

    for (let attempt = 1; branches.has(nameAt(attempt)); attempt++) {
      if (await contains(store, `refs/heads/${nameAt(attempt)}`, commit)) return nameAt(attempt);
    }
    const folders = new Set(branches.keys().flatMap(foldersOf));
    for (let attempt = 1; attempt <= branches.size + 100; attempt++) {
      const name = nameAt(attempt);
      if (folders.has(name) || branches.get(name)?.isAlias) continue;
      if (!branches.has(name) && (await createSmallBranch(store, name, commit))) return name;
      // Unlike update-ref, fetch refuses a branch that has diverged, or that any worktree has out or is rebasing.
      const args = fetchArgs(store.dir, `${commit}:refs/heads/${name}`);
      const { exitCode, stderr } = await tryGit(args, asUser(store.repository, store.env));
      if (exitCode === 0 && !stderr.includes("rejected")) return name;
      // A lock may be the user's own, so one that a crash left is stepped around and not removed.
      if (/non-fast-forward|refusing to fetch into|cannot lock ref '.*\.lock': File exists/i.test(stderr)) continue;
      throw new JobError("setup", `Cannot create the branch ${name} in ${store.repository}: ${firstLine(stderr)}`);
    }
    throw new JobError("setup", `Every branch name like ${wanted} is locked in ${store.repository}.`);
  });
}

export function mergeIntoCheckout(store: ObjectStore, { commit, branch }: Delivery): Promise<MergeOutcome> {
  const { repository, env } = store;
  const refused = (reason: string) => ({ merged: false, reason });
  return inUserRepository(store, commit, async (): Promise<MergeOutcome> => {
    if (await contains(store, `refs/heads/${branch}`, commit)) return { merged: true };
    await git(fetchArgs(store.dir, commit), asUser(repository, env));
    const checkout = await inspectCheckout(repository, env);
    if (checkout.branch !== branch) return refused(`the checkout is no longer on ${branch}`);
    if (checkout.dirty) return refused("the checkout has uncommitted changes");
    if (!(await contains(store, commit, checkout.head))) return refused(`${branch} has new commits`);
    const filtered = await filteredFile(store, checkout.head, commit);
    if (filtered) return refused(`${filtered} needs a git filter, and Tightship runs none`);

    const options = await withoutFilters(repository, env);
    const flags = ["--ff-only", "--quiet", "--no-autostash", "--no-verify-signatures", "--no-overwrite-ignore"];
    const config = { ...options.config, [`branch.${branch}.mergeOptions`]: "" };
    const { exitCode, stderr } = await tryGit(["merge", ...flags, commit], { ...options, config });
    return exitCode === 0 ? { merged: true } : refused(`git merge refused: ${firstLine(stderr)}`);
  });
}

function inUserRepository<T>(store: ObjectStore, commit: string, task: () => Promise<T>): Promise<T> {
  return inTurn(`deliver ${store.repository}`, () => needing(store, [commit], task));
}

async function listBranches({ repository, env }: ObjectStore): Promise<Map<string, { isAlias: boolean }>> {
  const args = ["for-each-ref", "--format=%(refname:lstrip=2) %(symref)", "refs/heads"];
  const lines = (await git(args, asUser(repository, env))).split("\n").map((line) => line.split(" "));
  return new Map(lines.map(([name = "", target]) => [name, { isAlias: Boolean(target) }]));
}

async function contains({ repository, env }: ObjectStore, tip: string, commit: string): Promise<boolean> {
  return (await tryGit(["merge-base", "--is-ancestor", commit, tip], asUser(repository, env))).exitCode === 0;
}

/** A changed file that Git LFS, git-crypt or the like would have to convert on its way into the checkout. */
async function filteredFile({ repository, env }: ObjectStore, from: string, to: string): Promise<string | undefined> {
  const options = asUser(repository, env);
  const input = await git(["diff-tree", "-r", "-z", "--name-only", from, to], options);
  const fields = records(await git(["check-attr", "-z", "--stdin", "filter"], { ...options, input }));
  return fields.find((_, index) => index % 3 === 0 && !/^un(specified|set)$/.test(fields[index + 2] ?? ""));
}
