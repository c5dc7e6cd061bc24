/** What the runtime saw for itself, as opposed to what a role claims. */

export interface Gate {
  command: string;
  /** Reported, but never red. Only the owner sets this. */
  advisory: boolean;
}

export interface GateResult extends Gate {
  /** `missing` is exit 126 or 127. Only `passed` is a pass. */
  status: "passed" | "failed" | "missing" | "timed_out" | "killed";
  exitCode: number | null;
  /** The start and end of what it printed, without terminal escapes. */
  output: string;
  ms: number;
  /** It failed, then passed on the same tree. `output` is the failing run's. */
  flaky: boolean;
}

export interface GateRun {
  /** The tree that was tested. */
  tree: string;
  /** Set-up succeeded, and every gate that is not advisory passed. True when there is no gate. */
  passed: boolean;
  /** A failed set-up command is the only result. */
  results: GateResult[];
  setupFailed: boolean;
}

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted";
  /** Line counts, which are 0 for a binary file. */
  added: number;
  deleted: number;
}

/** A change that could make the gates pass without making the code right. */
export interface GuardedChange {
  path: string;
  /** Such as "deletes a test file" or "changes the test script". */
  reason: string;
  hunks: string;
}
