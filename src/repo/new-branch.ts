import { asUser } from "./checkout.ts";
import { tryGit } from "./git.ts";
import { borrowing, type ObjectStore } from "./objects.ts";

const MAX_PACK_BYTES = 1 << 20;

/**
 * Creates a branch in the user's repository without a fetch, which reads the commit of every ref there twice, and so is
 * slower after each delivery. False if no branch was made, as for a large change or a checkout with no commit.
 */
export async function createSmallBranch(store: ObjectStore, name: string, commit: string): Promise<boolean> {
  const user = asUser(store.repository, store.env);
  const pack = await tryGit(["pack-objects", "--quiet", "--revs", "--stdout"], {
    ...user,
    variables: { ...user.variables, ...borrowing(`${store.dir}/objects`) },
    input: `${commit}\n^HEAD\n`,
    maxBytes: MAX_PACK_BYTES,
    encoding: "latin1",
  });
  if (pack.exitCode !== 0 || pack.truncated) return false;
  const unpacked = await tryGit(["unpack-objects", "-q"], { ...user, input: Buffer.from(pack.stdout, "latin1") });
  if (unpacked.exitCode !== 0) return false;
  // The empty old value makes it fail if the branch has appeared meanwhile.
  return (await tryGit(["update-ref", "--no-deref", `refs/heads/${name}`, commit, ""], user)).exitCode === 0;
}
