import type { Env } from "../config/env.ts";
import { JobError } from "../workflow/failure.ts";
import { pnpmEnv } from "./caches.ts";
import { destinations } from "./destinations.ts";
import { allowedEnv, pick } from "./environment.ts";
import { createExecutor } from "./executor.ts";
import { splitLines } from "./lines.ts";
import { keepEnds } from "./output.ts";
import { findProgram, isWithin } from "./paths.ts";
import { createPolicy, ownersPaths, type Policy, type ShellOptions } from "./policy.ts";
import { secretPaths } from "./secrets.ts";
import { missingProgram } from "./spawn.ts";
import { programPaths } from "./toolchains.ts";

const DEFAULT_OUTPUT_BYTES = 1024 * 1024;
/** Linux takes at most 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 120 * 1024;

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
  /**
   * Shows the program the files that a command sees, plus these and its own installation. `cwd` is read-only unless it
   * is listed, and paths that do not exist are skipped. The network is left alone. Ignored with the sandbox off.
   */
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
  /** Absolute paths that agents must not read, for a CLI's own sandbox. None holds a worktree. */
  readonly hidden: readonly string[];
  /** The folders besides the worktree that commands must be able to write: the package caches. */
  readonly caches: readonly string[];
  /** What else commands must be able to read in the state directory. */
  readonly stateShown: readonly string[];
  /** The allowlisted environment. */
  readonly env: Env;
  /** Ends whatever is still running. */
  close(): Promise<void>;
}

export function openShell(options: ShellOptions): Shell {
  const { settings, env, workspace, repository } = options;
  const { enabled } = settings;
  let created: Policy | undefined;
  const policy = () => (created ??= createPolicy(options));
  const commandEnv = () => (enabled ? policy().env : { ...allowedEnv(env, false), ...pick(env, settings.env) });
  const executor = createExecutor(options);

  async function run(request: CommandOptions): Promise<CommandResult> {
    const { command, cwd, access, network, signal } = request;
    const start = performance.now();
    if (command.includes("\0") || Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      const output = `Not run: a command may have at most ${MAX_COMMAND_BYTES} bytes, and no NUL character.\n`;
      return { ended: "exited", exitCode: 126, output, ms: 0 };
    }
    const output = keepEnds(request.maxBytes ?? DEFAULT_OUTPUT_BYTES);
    const { ended, exitCode, blocked } = await executor.execute(
      () => ({
        program: [findProgram("bash", env) ?? "/bin/sh", "-c", "--", command],
        cwd,
        env: enabled ? { ...pnpmEnv(policy().cacheDir, cwd), ...commandEnv() } : commandEnv(),
        mergeOutput: true,
        watchdog: { kind: "total", ms: request.timeoutMs },
        onOutput: output.add,
        confine: enabled
          ? {
              view: policy().view({ cwd, programs: [], readable: [], writable: access === "write" ? [cwd] : [] }),
              network: destinations(settings, network && policy().registryText),
            }
          : undefined,
      }),
      signal,
    );
    const hint = `\nThe sandbox blocked ${blocked.join(", ")}. The owner can allow a host in sandbox.hosts.\n`;
    return {
      ended: ended === "watchdog" ? "timed_out" : ended,
      exitCode,
      output: output.text() + (blocked.length > 0 && exitCode !== 0 ? hint : ""),
      ms: Math.round(performance.now() - start),
    };
  }

  async function stream(request: StreamOptions): Promise<StreamResult> {
    const { cwd, input, confine, signal } = request;
    const file = findProgram(request.file, request.env);
    if (file === undefined) throw new JobError("setup", missingProgram(request.file));
    const lines = splitLines(request.onLine);
    const { ended, exitCode, stderr } = await executor.execute(
      () => ({
        program: [file, ...request.args],
        cwd,
        env: request.env,
        input,
        mergeOutput: false,
        watchdog: { kind: "idle", ms: request.idleMs },
        onOutput: lines.add,
        confine:
          enabled && confine
            ? { view: policy().view({ ...confine, cwd, programs: programPaths(file, env) }), network: "open" }
            : undefined,
      }),
      signal,
    );
    lines.end();
    return { ended: ended === "watchdog" ? "idle" : ended, exitCode, stderr };
  }

  return {
    run,
    stream,
    enabled,
    get hidden() {
      const paths = [
        repository,
        workspace.root,
        workspace.machineDir,
        ...secretPaths(env, [repository, workspace.root]),
        ...ownersPaths(settings.hide ?? [], options),
      ];
      return [...new Set(paths)].filter((path) => !isWithin(workspace.stateDir, path));
    },
    get caches() {
      return enabled ? [policy().cacheDir] : [];
    },
    get stateShown() {
      return enabled ? policy().stateShown : [];
    },
    get env() {
      return commandEnv();
    },
    close: executor.close,
  };
}
