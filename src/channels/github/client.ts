import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import type { Env } from "../../config/env.ts";
import { UsageError } from "../../errors.ts";
import { maskSecrets } from "../../review/secrets.ts";
import { runProgram } from "../../sandbox/spawn.ts";
import { explain, GET_A_TOKEN, hasStatus } from "./errors.ts";
import { type Slug, serverOf } from "./repository.ts";

/** GitHub refuses a longer body of an issue, a pull request or a comment. */
export const MAX_BODY = 65_536;

const MAX_ATTEMPTS = 4;
const LONGEST_WAIT_MS = 130_000;
const REQUEST_TIMEOUT_MS = 60_000;

export interface GitHub {
  /** Waits out rate limits, repeats what is safe to repeat, and throws `GitHubError`. Page with `api.paginate`. */
  api: Octokit;
  slug: Slug;
  /** The author of whatever this token writes. */
  login(): Promise<string>;
}

export interface Access {
  env: Env;
  /** Refuses to start without a token. */
  writes?: boolean;
  signal?: AbortSignal;
  onWait?(text: string): void;
}

export async function openGitHub({ env, slug, writes, signal, onWait }: Access & { slug: Slug }): Promise<GitHub> {
  const { apiUrl, host } = serverOf(env);
  const { token, source: tokenSource } = (await findToken(env, host)) ?? {};
  if (writes && !token) throw new UsageError(`Writing to GitHub takes a token. ${GET_A_TOKEN}`);
  const silent = () => {};
  const api = new Octokit({
    auth: token,
    baseUrl: apiUrl,
    userAgent: "tightship",
    log: { debug: silent, info: silent, warn: silent, error: silent },
    request: {
      async fetch(url: string, init: RequestInit) {
        const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
        const response = await fetch(url, { ...init, signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
        // Octokit takes a body that breaks off for an empty one, and an empty diff would pass its review.
        await response.clone().arrayBuffer();
        return response;
      },
    },
  });

  api.hook.wrap("request", async (request, call) => {
    const what = `${call.method} ${new URL(api.request.endpoint.parse(call).url).pathname}`;
    for (let attempt = 1; ; attempt++) {
      try {
        const response = await request(call);
        if (!response.headers["content-type"]?.startsWith("text/html")) return response;
        throw new UsageError(`${apiUrl} is a web page, not GitHub's API. Set GITHUB_API_URL to https://HOST/api/v3.`);
      } catch (thrown) {
        if (thrown instanceof UsageError) throw thrown;
        signal?.throwIfAborted();
        const error = explain(thrown, { what, apiUrl, tokenSource });
        // A POST that got no answer may have been carried out, so only its caller can tell whether to repeat it.
        const first = error.retryAfterMs ?? (error.isOutage && call.method !== "POST" ? 400 : Infinity);
        const wait = first * 2 ** (attempt - 1);
        if (wait > LONGEST_WAIT_MS || attempt === MAX_ATTEMPTS) throw error;
        if (error.retryAfterMs) onWait?.(`Waiting ${Math.ceil(wait / 1000)} s for GitHub's rate limit.`);
        await sleep(wait, undefined, { signal });
      }
    }
  });

  let login: Promise<string> | undefined;
  return { api, slug, login: () => (login ??= findLogin(api)) };
}

async function findToken(env: Env, host: string): Promise<{ token: string; source: string } | undefined> {
  for (const source of ["GH_TOKEN", "GITHUB_TOKEN"]) {
    const token = env[source]?.trim();
    if (token && !/^[!-~]+$/.test(token)) throw new UsageError(`${source} holds characters that no token has.`);
    if (token) return { token, source };
  }
  const args = ["auth", "token", "--hostname", host];
  const gh = await runProgram({ file: "gh", args, env, timeoutMs: 10_000 }).catch(() => undefined);
  return gh?.exitCode === 0 && gh.stdout.trim() ? { token: gh.stdout.trim(), source: "`gh auth token`" } : undefined;
}

/** An app's token, such as the one in Actions, may not ask for `/user`. GraphQL tells it who it is. */
async function findLogin(api: Octokit): Promise<string> {
  try {
    return (await api.users.getAuthenticated()).data.login;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    const { viewer } = await api.graphql<{ viewer: { login: string } }>("{ viewer { login } }");
    return `${viewer.login.replace(/\[bot\]$/, "")}[bot]`;
  }
}

/** Anyone can type a marker, and an admin's token may edit anyone's text, so the author counts. */
export async function ownMarked(github: GitHub, marker: string) {
  const login = (await github.login()).toLowerCase();
  return (post: { user: { login: string } | null; body?: string | null }) =>
    post.user?.login.toLowerCase() === login && post.body?.startsWith(marker);
}

/** Every body goes through this on its way to GitHub: secrets are masked, and it is cut to the limit. */
export async function publishable(body: string): Promise<string> {
  const masked = await maskSecrets(body);
  if (masked.length <= MAX_BODY) return masked;
  const note = "\n\n… cut at GitHub's size limit.";
  return masked.slice(0, MAX_BODY - note.length).replace(/[\ud800-\udbff]$/, "") + note;
}
