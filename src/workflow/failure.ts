import { TightshipError } from "../errors.ts";

export type FailureCause =
  /** 429, 5xx, a cut or silent stream, a refused connection. The coordinator retries with backoff. */
  | "outage"
  /** The step ran past its time. It is tried once more. */
  | "timeout"
  /** The key or login was refused. */
  | "auth"
  /** Credit, quota or a subscription's usage limit is used up. */
  | "quota"
  /** The provider refused the request for good, as for an unknown model. */
  | "rejected"
  | "cap"
  /** No valid result after the allowed repairs. */
  | "invalid_result"
  /** Too many calls in one step, or one tool call repeated. */
  | "call_limit"
  /** Over the context window, with nothing left to compact. */
  | "context"
  /** The machine or the repository is not ready: no sandbox, a missing CLI, a broken gate or set-up. */
  | "setup"
  /** A fault of the runtime or its disk. */
  | "internal";

export interface Failure {
  cause: FailureCause;
  message: string;
}

/** Ends a job without a result. The cause decides whether it is retried, and how the work stops. */
export class JobError extends TightshipError {
  readonly failure: Failure;
  readonly retryAfterMs: number | undefined;

  constructor(cause: FailureCause, message: string, options: ErrorOptions & { retryAfterMs?: number } = {}) {
    super(message, options);
    this.failure = { cause, message };
    this.retryAfterMs = options.retryAfterMs;
  }
}
