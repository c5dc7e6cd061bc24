import { JobError } from "../workflow/failure.ts";
import { asUser } from "./checkout.ts";
import type { Clone } from "./clone.ts";
import { commitTree } from "./commit.ts";
import { git, records, tryGit } from "./git.ts";
import { inStore } from "./objects.ts";

/**
 * The owner's commit, together with the newest earlier branch that they have neither merged nor deleted.
 * Deleting a sprint's branch is how the owner turns it down.
 */
export async function startingCommit(
  clone: Clone,
  options: { work: string; base: string; earlier: readonly string[] },
): Promise<string> {
  const { work, base, earlier } = options;
  await clone.fetch(base, work);
  const { branch, tip } = (await newestBranch(clone, earlier)) ?? {};
  if (!tip) return base;
  await clone.fetch(tip, work);
  const common = (await tryGit(["merge-base", base, tip], inStore(clone))).stdout.trim();
  if (common === tip || common === "") return base;
  if (common === base) return tip;
  const [tree = "", ...conflicts] = records(
    (await tryGit(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", base, tip], inStore(clone)))
      .stdout,
  );
  if (conflicts.length > 0 || tree === "") {
    throw new JobError(
      "setup",
      `The earlier sprint's branch ${branch} conflicts with your commits in ${conflicts.join(", ")}. Merge that branch or delete it, then start again.`,
    );
  }
  // The owner has squashed or rebased it into their own history.
  if (tree === (await clone.treeOf(base))) return base;
  const merge = await commitTree(clone, { tree, parent: base, merged: tip, message: `Merge ${branch}\n` });
  await clone.pin(work, "start", merge);
  return merge;
}

async function newestBranch({ repository, env }: Clone, branches: readonly string[]) {
  if (branches.length === 0) return undefined;
  const refs = branches.map((branch) => `refs/heads/${branch}`);
  const lines = await git(
    ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", ...refs],
    asUser(repository, env),
  );
  const tips = new Map(lines.split("\n").map((line) => line.split(" ") as [string, string]));
  const branch = branches.find((name) => tips.has(name));
  return { branch, tip: branch && tips.get(branch) };
}
