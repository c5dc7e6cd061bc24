import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import type { Env } from "../config/env.ts";
import type { Config } from "../config/schema.ts";
import type { Workspace } from "../config/workspace.ts";
import { JobError } from "../workflow/failure.ts";
import { startError } from "./spawn.ts";

export interface CommandOptions {
  command: string;
  /** The worktree. */
  cwd: string;
  access: "read" | "write";
  network?: "registries";
  timeoutMs: number;
  signal: AbortSignal;
  maxBytes?: number;
}

export interface CommandResult {
  ended: "exited" | "killed" | "timed_out";
  exitCode: number | null;
  /** Standard output and error, merged and without escapes. Past `maxBytes`, the start and the end. */
  output: string;
  ms: number;
}

export interface StreamOptions {
  file: string;
  args: readonly string[];
  cwd: string;
  env: Env;
  input: string;
  idleMs: number;
  signal: AbortSignal;
  onLine(line: string): void;
  /** Confines the files that the program sees. `readable` lists exceptions to `hidden`. The network is left alone. */
  confine?: { writable: readonly string[]; readable: readonly string[] };
}

export interface StreamResult {
  ended: "exited" | "killed" | "idle";
  exitCode: number | null;
  /** The tail. */
  stderr: string;
}

export interface Shell {
  /** A command that a model chose, a gate or set-up. Throws only the signal's reason, or a `setup` JobError. */
  run(options: CommandOptions): Promise<CommandResult>;
  /** An agent CLI, with its standard output by line. */
  stream(options: StreamOptions): Promise<StreamResult>;
  readonly enabled: boolean;
  /** Absolute paths that agents must not read. */
  readonly hidden: readonly string[];
  /** The allowlisted environment. */
  readonly env: Env;
  close(): Promise<void>;
}

export function openShell(options: {
  settings: Config["sandbox"];
  env: Env;
  workspace: Workspace;
  /** The user's checkout. */
  repository: string;
  /** The runtime's clone. */
  readable: readonly string[];
}): Shell {
  const names = ["PATH", "HOME", "LANG", ...options.settings.env];
  const env = { ...Object.fromEntries(names.map((name) => [name, options.env[name]])), CI: "true", NO_COLOR: "1" };
  return {
    enabled: options.settings.enabled,
    hidden: [options.workspace.root, options.repository],
    env,
    async run({ command, cwd, timeoutMs, signal }) {
      if (options.settings.enabled) throw new JobError("setup", "The sandbox is not available. Pass --no-sandbox.");
      const start = performance.now();
      let output = "";
      const { ended, exitCode } = await stream({
        ...{ file: "/bin/sh", args: ["-c", `exec 2>&1\n${command}`], cwd, env, input: "", signal },
        ...{ idleMs: timeoutMs, totalMs: timeoutMs },
        onLine(line) {
          output += `${stripVTControlCharacters(line)}\n`;
        },
      });
      return { ended: ended === "idle" ? "timed_out" : ended, exitCode, output, ms: performance.now() - start };
    },
    stream,
    async close() {},
  };
}

function stream(options: StreamOptions & { totalMs?: number }): Promise<StreamResult> {
  const { file, args, cwd, env, signal } = options;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = spawn(file, args, { cwd, env, detached: true });
    child.on("error", (error) => reject(new JobError("setup", startError(error, options).message)));
    const { pid } = child;
    if (pid === undefined) return;
    let idle = false;
    let stderr = "";
    const end = () => {
      try {
        process.kill(-pid, "SIGKILL");
      } catch {}
    };
    const timer = setTimeout(() => {
      idle = true;
      end();
    }, options.idleMs);
    signal.addEventListener("abort", end);
    child.stdin.on("error", () => {}).end(options.input);
    child.stderr.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-8192);
    });
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (options.totalMs === undefined) timer.refresh();
      options.onLine(line);
    });
    child.on("exit", end).on("close", (exitCode) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      if (signal.aborted) reject(signal.reason);
      else resolve({ ended: idle ? "idle" : exitCode === null ? "killed" : "exited", exitCode, stderr });
    });
  });
}
