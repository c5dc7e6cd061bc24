import { JobError } from "../workflow/failure.ts";
import type { EarlierBranch } from "../workflow/work.ts";
import { asUser } from "./checkout.ts";
import type { Clone } from "./clone.ts";
import { commitTree } from "./commit.ts";
import { git, tryGit } from "./git.ts";
import { inStore } from "./objects.ts";

/**
 * The owner's commit, together with the newest earlier branch that they have neither merged nor deleted.
 * Deleting a sprint's branch is how the owner turns it down.
 */
export async function startingCommit(
  clone: Clone,
  options: { work: string; base: string; earlier: readonly EarlierBranch[] },
): Promise<string> {
  const { work, base, earlier } = options;
  await clone.fetch(base, work);
  const newest = await newestBranch(clone, earlier);
  if (!newest) return base;
  const { branch, from, tip } = newest;
  await clone.fetch(tip, work);
  const holds = async (commit: string, ancestor: string) =>
    (await tryGit(["merge-base", "--is-ancestor", ancestor, commit], inStore(clone))).exitCode === 0;
  if (await holds(base, tip)) return base;
  // If the owner has rewritten the commits that the branch grew from, only the branch's own changes are carried over,
  // since a merge would bring back whatever they took out.
  const rewritten = !(await holds(base, from));
  if (!rewritten && (await holds(tip, base))) return tip;
  const common = rewritten ? from : (await git(["merge-base", base, tip], inStore(clone))).trim();
  const { tree, conflicts } = await clone.merge({ base: common, tree: tip, onto: base });
  if (conflicts.length > 0) {
    const cause = `The earlier sprint's branch ${branch} conflicts with your commits in ${conflicts.join(", ")}.`;
    throw new JobError("setup", `${cause} Merge that branch or delete it, then resume.`);
  }
  // The owner has squashed or rebased it into their own history.
  if (tree === (await clone.treeOf(base))) return base;
  const message = `${rewritten ? "Carry over" : "Merge"} ${branch}\n`;
  const commit = await commitTree(clone, { tree, parent: base, merged: rewritten ? undefined : tip, message });
  await clone.pin(work, "start", commit);
  return commit;
}

async function newestBranch({ repository, env }: Clone, branches: readonly EarlierBranch[]) {
  if (branches.length === 0) return undefined;
  const refs = branches.map(({ branch }) => `refs/heads/${branch}`);
  const lines = await git(
    ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", ...refs],
    asUser(repository, env),
  );
  const tips = new Map(lines.split("\n").map((line) => line.split(" ") as [string, string]));
  return branches.map((earlier) => ({ ...earlier, tip: tips.get(earlier.branch) ?? "" })).find(({ tip }) => tip !== "");
}
