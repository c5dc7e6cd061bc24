import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import type { Env } from "../config/env.ts";
import { hasCode, messageOf, TightshipError, UsageError } from "../errors.ts";

const DEFAULT_MAX_BYTES = 256 * 1024 * 1024;

export interface ProgramResult {
  /** Null when a signal ended the program, as after its timeout or past `maxBytes`. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Whether the output passed `maxBytes`. The program is then ended, and the start of its output kept. */
  truncated: boolean;
}

/** Runs a trusted program, unconfined and with exactly `env`. Rejects only if it cannot start, or `signal` fires. */
export function runProgram(options: {
  file: string;
  args: readonly string[];
  cwd?: string;
  env: Env;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
  maxBytes?: number;
  /** Of standard output. `latin1` keeps every byte. */
  encoding?: "latin1";
}): Promise<ProgramResult> {
  const { file, args, cwd, env, input, signal, timeoutMs, maxBytes = DEFAULT_MAX_BYTES } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = spawn(file, args, { cwd, env });
    child.on("error", (error) => reject(startError(error, options)));
    if (child.pid === undefined) return;

    let truncated = false;
    const stop = () => {
      // SIGTERM lets git remove its lock files.
      child.kill("SIGTERM");
      setTimeout(() => child.kill("SIGKILL"), 1000).unref();
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const collect = (stream: Readable) => {
      const chunks: Buffer[] = [];
      let size = 0;
      stream.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size <= maxBytes) return;
        truncated = true;
        stop();
      });
      return () => Buffer.concat(chunks, Math.min(size, maxBytes));
    };
    const stdout = collect(child.stdout);
    const stderr = collect(child.stderr);
    const timer = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs);
    signal?.addEventListener("abort", stop);
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      if (signal?.aborted) reject(signal.reason);
      else resolve({ exitCode, stdout: stdout().toString(options.encoding), stderr: stderr().toString(), truncated });
    });
    // A program may exit without reading its input.
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Node reports a missing folder and a missing program with the same code. */
export function startError(error: unknown, { file, cwd }: { file: string; cwd?: string }): TightshipError {
  if (cwd !== undefined && !existsSync(cwd)) {
    return new TightshipError(`Cannot run ${file}: the folder ${cwd} does not exist.`, { cause: error });
  }
  if (hasCode(error, "ENOENT")) {
    return new UsageError(missingProgram(file), { cause: error });
  }
  return new TightshipError(`Cannot run ${file}: ${messageOf(error)}`, { cause: error });
}

export function missingProgram(file: string): string {
  return `${file} was not found. Install it, or add its folder to PATH.`;
}
