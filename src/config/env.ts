import { join } from "node:path";
import { parseEnv } from "node:util";
import { UsageError } from "../errors.ts";
import { readText } from "./read-text.ts";
import type { Workspace } from "./workspace.ts";

export type Env = Readonly<Record<string, string | undefined>>;

const MAX_BYTES = 256 * 1024;

/** The real environment, over the workspace's own `.env`. */
export async function loadEnv(options: {
  workspace: Workspace;
  env: Env;
  isTracked(file: string): Promise<boolean>;
}): Promise<Env> {
  const file = join(options.workspace.root, ".env");
  const variables = parseEnv(readText(file, MAX_BYTES) ?? "");
  if (Object.keys(variables).length > 0 && (await options.isTracked(file))) {
    throw new UsageError(`${file} is tracked by git, so it is not loaded. Untrack it with \`git rm --cached\`.`);
  }
  return { ...variables, ...options.env };
}
