import type { Env } from "../config/env.ts";
import { git } from "./git.ts";

/** Makes `folder` a repository on `main`, whose first commit holds these of its files. */
export async function createRepository(options: {
  folder: string;
  paths: readonly string[];
  message: string;
  env: Env;
}): Promise<void> {
  const { folder, paths, message, env } = options;
  const inFolder = { cwd: folder, env, config: { "user.name": "Tightship", "user.email": "tightship@localhost" } };
  await git(["init", "--quiet", "--initial-branch=main"], inFolder);
  await git(["update-index", "--add", "--", ...paths], inFolder);
  await git(["commit", "--quiet", "--allow-empty", "--message", message], inFolder);
}
