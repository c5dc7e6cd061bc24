import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";

/**
 * Replaces a file so that a reader, or a crash, sees the old content or the new and never a part.
 * A file that exists keeps its permissions, and a symlink keeps pointing at it. `mode` is for a new file.
 */
export function writeAtomically(file: string, content: string | Uint8Array, options: { mode?: number } = {}): void {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  const mode = exists ? statSync(target).mode : options.mode;
  const temporary = `${target}.${randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, content, { flag: "wx", mode, flush: true });
    // The umask may have taken bits away.
    if (mode !== undefined) chmodSync(temporary, mode);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
