import type { Env } from "../../config/env.ts";
import { UsageError } from "../../errors.ts";
import { openGitHub } from "./client.ts";
import { findSlug } from "./repository.ts";

/** Whether publishing would reach the repository. It writes nothing. */
export async function describePublishing(folder: string, env: Env, pushes: boolean): Promise<string> {
  const github = await openGitHub({ env, slug: await findSlug(folder, env), writes: true });
  const { full_name, permissions } = (await github.api.repos.get({ ...github.slug })).data;
  const login = await github.login();
  if (pushes && permissions?.push === false && !login.endsWith("[bot]"))
    throw new UsageError(`${login} may not push to ${full_name}. Use a token that may, or set \`delivery: branch\`.`);
  return `${full_name}, as ${login}.`;
}
