import type { Env } from "../config/env.ts";
import { UsageError } from "../errors.ts";

/** What the coordinator and its workers agree on. The calls themselves are in hub/calls.ts. */

export const TOKEN_VARIABLE = "TIGHTSHIP_CLUSTER_TOKEN";
export const VERSION_HEADER = "x-tightship-version";
export const LEASE_HEADER = "x-tightship-lease";
export const CHECK_IN_MS = 1_000;

export const STATUS = {
  wrongToken: 401,
  /** The job has ended, or has gone to another worker. */
  fenced: 409,
  wrongVersion: 426,
  /** The job cannot go on, as at a cap. The body has the `failure`. */
  failed: 422,
  /** Ask again: a coordinator that has just started has not yet taken the job up. */
  notYet: 503,
} as const;

/** The coordinator's answer when it will not do what a worker asks. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function clusterToken(env: Env): string {
  const token = env[TOKEN_VARIABLE]?.trim() ?? "";
  if (/^[\x21-\x7e]{32,}$/.test(token)) return token;
  throw new UsageError(
    `${TOKEN_VARIABLE} ${token ? "must be 32 or more ASCII characters, without spaces" : "is not set"}. ` +
      "Make one with `openssl rand -hex 32`, and give it to the coordinator and every worker, " +
      "in the environment or the workspace's .env.",
  );
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}
