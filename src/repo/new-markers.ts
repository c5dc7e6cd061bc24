import type { Env } from "../config/env.ts";
import { asUser } from "./checkout.ts";
import { tryGit } from "./git.ts";

const MARKER = "\\b(TODO|FIXME)\\b|^<<<<<<< ";

/** The notes of unfinished work, and conflict markers, that commits since `from` have added, each with its file. */
export async function newMarkers(options: {
  repository: string;
  from: string;
  to: string;
  env: Env;
}): Promise<string[]> {
  const { repository, from, to, env } = options;
  const args = [
    "diff-tree",
    "-r",
    "-p",
    "-U0",
    "-M",
    "--no-ext-diff",
    "--no-textconv",
    "-G",
    "TODO|FIXME|<<<<<<<",
    from,
    to,
  ];
  const { stdout } = await tryGit(args, asUser(repository, env));
  const found: string[] = [];
  let path = "";
  for (const line of stdout.split("\n")) {
    if (line.startsWith("+++ ")) path = line.slice(6);
    else if (line.startsWith("+") && new RegExp(MARKER).test(line.slice(1)))
      found.push(`${path}: ${line.slice(1, 300).trim()}`);
  }
  return found;
}
