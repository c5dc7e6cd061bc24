import type { Env } from "../config/env.ts";
import { UsageError } from "../errors.ts";
import { git } from "./git.ts";

/** `merge-tree --write-tree`, which merges without a checkout, came with 2.38. */
const OLDEST = [2, 38] as const;

export async function gitVersion(env: Env): Promise<string> {
  const version = /\d+\.\d+(\.\d+)?/.exec(await git(["version"], { cwd: "/", env }))?.[0] ?? "0.0";
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major < OLDEST[0] || (major === OLDEST[0] && minor < OLDEST[1])) {
    throw new UsageError(`git ${version} is too old. Install ${OLDEST.join(".")} or later.`);
  }
  return version;
}
