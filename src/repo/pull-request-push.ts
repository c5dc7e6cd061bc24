import type { Env } from "../config/env.ts";
import { TightshipError } from "../errors.ts";
import { pick, words } from "../sandbox/environment.ts";
import type { Clone } from "./clone.ts";
import { firstLine, git, tryGit } from "./git.ts";
import { needing } from "./objects.ts";

const NETWORK = words("HTTPS_PROXY https_proxy http_proxy NO_PROXY no_proxy GIT_SSL_CAINFO SSL_CERT_FILE SSL_CERT_DIR");

export class PushError extends TightshipError {
  /** The remote said no, so pushing again would not help. */
  readonly refused: boolean;

  constructor(message: string, refused: boolean) {
    super(message);
    this.refused = refused;
  }
}

/** The messages and added lines of every commit in `base..commit`, those that a later one took out again included. */
export async function addedText(clone: Clone, base: string, commit: string): Promise<string> {
  const args = ["log", "--patch", "--unified=0", "--no-ext-diff", "--format=%w(0,1,1)%B", `${base}..${commit}`, "--"];
  const log = await needing(clone, [base, commit], () => git(args, { cwd: clone.dir, env: clone.env }));
  return (log.match(/(?<=^[+ ]).*/gm) ?? []).join("\n");
}

/**
 * Creates or fast-forwards one branch of the remote. It runs in the runtime's clone, so none of the user's hooks or
 * config takes part, and the token travels in the environment, to that URL alone.
 */
export async function pushBranch(
  { dir }: Clone,
  push: { url: string; token: string; commit: string; branch: string; env: Env; signal: AbortSignal },
): Promise<void> {
  const { url, token, commit, branch, env, signal } = push;
  const login = Buffer.from(`x-access-token:${token}`).toString("base64");
  const { exitCode, stdout, stderr } = await tryGit(
    ["push", "--porcelain", "--", url, `${commit}:refs/heads/${branch}`],
    {
      cwd: dir,
      env,
      signal,
      config: {
        [`http.${url}.extraHeader`]: `Authorization: Basic ${login}`,
        "http.followRedirects": "false",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": "60",
      },
      variables: { ...pick(env, NETWORK), GIT_ALLOW_PROTOCOL: "https:http", GIT_TERMINAL_PROMPT: "0" },
    },
  );
  if (exitCode === 0) return;
  const rejection = /^!\t\S+\t(.*)/m.exec(stdout)?.[1];
  const denied = /error: 40[134]|could not read Username|not found/.test(stderr) && "the token may not write to it";
  const reason = (rejection || denied || firstLine(stderr)).replaceAll(token, "…").replaceAll(login, "…");
  throw new PushError(`Cannot push ${branch} to ${url}: ${reason}.`, Boolean(rejection || denied));
}
