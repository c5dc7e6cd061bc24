import { messageOf, TightshipError } from "../../errors.ts";

export class GitHubError extends TightshipError {
  /** 0 when GitHub did not answer. */
  readonly status: number;
  /** How long GitHub asked to be left alone, if this is a rate limit. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ErrorOptions & { status: number; retryAfterMs?: number }) {
    super(message, options);
    this.status = options.status;
    this.retryAfterMs = options.retryAfterMs;
  }

  /** After such a failure, a write may or may not have happened. */
  get isOutage(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

/** A rate limit borrows the status of a refusal, and says nothing of what was asked for. */
export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof GitHubError && error.retryAfterMs === undefined && statuses.includes(error.status);
}

/** For `catch`, where something need not exist. */
export function unlessMissing(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

export const GET_A_TOKEN = "Set GH_TOKEN or GITHUB_TOKEN, or run: gh auth login";

type Headers = Record<string, string | undefined>;

/** Turns what Octokit threw into one line that names the cause and the fix. */
export function explain(cause: unknown, call: { what: string; apiUrl: string; tokenSource?: string }): GitHubError {
  const { what, apiUrl, tokenSource } = call;
  const { response } = cause as { response?: { status: number; headers: Headers } };
  const said = response?.headers["content-type"]?.startsWith("text/html")
    ? "an error page"
    : messageOf(cause)
        .replace(/ - https:\/\/docs\.\S+$/, "")
        .replace(/\s+/g, " ")
        .slice(0, 300);
  if (!response) return new GitHubError(`Cannot reach GitHub at ${apiUrl}: ${said}`, { cause, status: 0 });
  const { status, headers } = response;
  const retryAfterMs = rateLimitWait(status, headers, said);
  const fail = (message: string) => new GitHubError(message, { cause, status, retryAfterMs });
  if (retryAfterMs !== undefined) {
    const more = tokenSource ? "" : ` A token has a higher limit. ${GET_A_TOKEN}`;
    return fail(`GitHub's rate limit is used up. Try again in ${Math.ceil(retryAfterMs / 60_000)} min.${more}`);
  }
  if (!tokenSource && [401, 403, 404].includes(status)) {
    return fail(`GitHub answered ${status} to ${what}, which was sent without a token. ${GET_A_TOKEN}`);
  }
  if (status === 401) return fail(`GitHub refused the token from ${tokenSource}: ${said}. ${GET_A_TOKEN}`);
  if (status === 404) return fail(`GitHub has nothing at ${what}, or the token from ${tokenSource} may not see it.`);
  if (status !== 403) return fail(`GitHub answered ${status} to ${what}: ${said}`);
  const needed = headers["x-accepted-github-permissions"];
  return fail(`The token from ${tokenSource} may not ${what}: ${said}.${needed ? ` It needs ${needed}.` : ""}`);
}

/** In GitHub's documented order. A secondary limit may come with no header at all, and then means a minute. */
function rateLimitWait(status: number, headers: Headers, said: string): number | undefined {
  if (status === 422) return /submitted too quickly|"code":"abuse"/.test(said) ? 60_000 : undefined;
  if (status !== 403 && status !== 429) return undefined;
  if (Number(headers["retry-after"]) >= 0) return Number(headers["retry-after"]) * 1000;
  const reset = Number(headers["x-ratelimit-reset"]) * 1000;
  // The reset is by GitHub's clock, which this machine's need not match.
  const now = Date.parse(headers.date ?? "") || Date.now();
  if (headers["x-ratelimit-remaining"] === "0" && reset) return Math.max(reset - now, 0) + 1000;
  return status === 429 || /rate limit|abuse detection/i.test(said) ? 60_000 : undefined;
}
