import type { Env } from "../config/env.ts";
import { tightship } from "./commit.ts";
import { git, tryGit } from "./git.ts";

/** Makes `folder` a repository on `main`, whose first commit holds these of its files. */
export async function createRepository(options: {
  folder: string;
  paths: readonly string[];
  message: string;
  env: Env;
}): Promise<void> {
  const { folder, paths, message, env } = options;
  const inFolder = { cwd: folder, env, config: { "user.name": tightship.name, "user.email": tightship.email } };
  await git(["init", "--quiet", "--initial-branch=main"], inFolder);
  await git(["update-index", "--add", "--", ...paths], inFolder);
  // A start that was cut off may have made the commit already.
  if ((await tryGit(["diff-index", "--cached", "--quiet", "HEAD", "--"], inFolder)).exitCode === 0) return;
  await git(["commit", "--quiet", "--message", message], inFolder);
}
