import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import type { Env } from "../config/env.ts";

/** Starts a Node program that outlives this process and its terminal. `ended` resolves if it exits while we watch. */
export function startDetached(options: { args: readonly string[]; cwd: string; env: Env; outputFile: string }): {
  ended: Promise<void>;
} {
  const { args, cwd, env } = options;
  const output = openSync(options.outputFile, "w", 0o600);
  const child = spawn(process.execPath, args, { cwd, env, detached: true, stdio: ["ignore", output, output] });
  closeSync(output);
  child.unref();
  return { ended: new Promise((resolve) => child.on("exit", () => resolve()).on("error", () => resolve())) };
}
