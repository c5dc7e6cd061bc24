import type { Env } from "../../config/env.ts";
import { UsageError } from "../../errors.ts";
import { readConfig } from "../../repo/checkout.ts";

export interface Slug {
  owner: string;
  repo: string;
}

export const nameOf = ({ owner, repo }: Slug) => `${owner}/${repo}`;

const NAME = String.raw`([\w-][\w.-]*)/([\w.-]+?)(?:\.git)?`;
const REMOTE = new RegExp(String.raw`^(?:[a-z+]+://)?(?:[^@/]+@)?([^/:]+)(?::\d+)?[:/]${NAME}/?$`, "i");

const GITHUB = "github.com";

/** `host` is the one in the URLs of its repositories. */
export function serverOf(env: Env): { apiUrl: string; host: string } {
  const apiUrl = (env.GITHUB_API_URL?.trim() || `https://api.${GITHUB}`).replace(/\/+$/, "");
  if (!/^https?:/.test(apiUrl) || !URL.canParse(apiUrl)) {
    throw new UsageError(`GITHUB_API_URL must be a URL such as https://HOST/api/v3, and is "${apiUrl}".`);
  }
  return { apiUrl, host: new URL(apiUrl).hostname.replace(/^api\./, "") };
}

/** The GitHub repositories that this folder stands for: GITHUB_REPOSITORY, then `origin`, then other remotes. */
async function knownRepositories(folder: string, env: Env): Promise<Slug[]> {
  const named = env.GITHUB_REPOSITORY?.trim();
  const [, owner, repo] = new RegExp(`^${NAME}$`).exec(named ?? "") ?? [];
  if (named && !repo) throw new UsageError(`GITHUB_REPOSITORY must be OWNER/NAME, and is "${named}".`);
  const remotes = await readConfig(folder, env, String.raw`^remote\..*\.url$`);
  const urls = [remotes.get("remote.origin.url") ?? "", ...remotes.values()];
  const all = urls.flatMap((url) => {
    const [, host = "", owner, repo] = REMOTE.exec(url) ?? [];
    return owner && repo ? { host: host.toLowerCase().replace(/^(ssh|www)\./, ""), slug: { owner, repo } } : [];
  });
  const server = serverOf(env).host;
  // An ssh alias such as `github.com-work` is common, and an enterprise's git host may have any name.
  const own = all.filter(({ host }) => `${host}-`.startsWith(`${server}-`));
  const ofRemotes = (own.length > 0 || server === GITHUB ? own : all).map(({ slug }) => slug);
  return owner && repo ? [{ owner, repo }, ...ofRemotes] : ofRemotes;
}

/** An issue or pull request as people write it: `12`, `#12` or its URL. */
export function parseReference(text: string): { number: number; slug?: Slug } | undefined {
  const pattern = String.raw`^(?:#?|https?://[^/]+/${NAME}/(?:pull|issues)/)([1-9]\d{0,8})(?:[/?#].*)?$`;
  const [, owner, repo, number] = new RegExp(pattern, "i").exec(text.trim()) ?? [];
  return number ? { number: Number(number), ...(owner && repo && { slug: { owner, repo } }) } : undefined;
}

/** `wanted` must be one of the folder's own, since a repository's settings and text decide what is spent. */
export async function findSlug(folder: string, env: Env, wanted?: Slug): Promise<Slug> {
  const known = await knownRepositories(folder, env);
  const found = known.find((slug) => !wanted || nameOf(slug).toLowerCase() === nameOf(wanted).toLowerCase());
  if (found) return found;
  throw new UsageError(
    wanted
      ? `${nameOf(wanted)} is not a remote of this folder. Run this in its clone, or set GITHUB_REPOSITORY=${nameOf(wanted)}.`
      : "No remote of this folder is on GitHub. Set GITHUB_REPOSITORY=OWNER/NAME, and GITHUB_API_URL for GitHub Enterprise.",
  );
}
