/** An error that users read: its message names the cause and, where there is one, the next command. */
export class TightshipError extends Error {
  readonly exitCode: number = 1;
}

/** A usage or set-up error, found before anything was spent. */
export class UsageError extends TightshipError {
  override readonly exitCode = 2;
}

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return hasCode(error, "ENOSPC", "EDQUOT") || hasSqliteCode(error, "full") ? diskFull(message) : message;
}

export function diskFull(detail: string): string {
  return `The disk is full (${detail}). Nothing that was stored is lost: free some space, then resume.`;
}

/** Whether `error` is a system error with one of these codes, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

const SQLITE_CODES = { busy: 5, full: 13 };

/** The low byte of SQLite's extended result code is the primary one. */
export function hasSqliteCode(error: unknown, code: keyof typeof SQLITE_CODES): boolean {
  return error instanceof Error && "errcode" in error && Number(error.errcode) % 256 === SQLITE_CODES[code];
}
