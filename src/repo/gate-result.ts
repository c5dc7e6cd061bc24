import type { CommandResult, Shell } from "../sandbox/shell.ts";
import type { Gate, GateResult } from "../workflow/evidence.ts";
import type { Worktree } from "./worktree.ts";

export interface CommandHost {
  worktree: Worktree;
  shell: Shell;
  /** For each command. */
  timeoutMs: number;
  signal: AbortSignal;
  onCommand(command: string): void;
}

/** Tools that answer with an exit code of their own when what they were to run is missing, or was killed. */
const wrappers: [GateResult["status"], RegExp][] = [
  ["missing", /\*\*\* .*Error 12[67]$/],
  ["missing", /^make: \*\*\* No (rule to make target '[^']*'|targets specified.*)\. +Stop\.$/],
  ["missing", /^npm (error|ERR!) Missing script|^\W*ERR_PNPM_NO_SCRIPT/],
  ["missing", /not found\s+ELIFECYCLE.*$/],
  ["missing", /^\S*python[\d.]*: No module named \S+$/],
  ["missing", /^error: (no such command|Failed to spawn)/],
  ["killed", /\*\*\* .*(Killed|Terminated|Error 1(37|43))$/],
];

export async function runCommand(host: CommandHost, gate: Gate, network?: "registries"): Promise<GateResult> {
  const { worktree, shell, timeoutMs, signal } = host;
  const { command, advisory } = gate;
  signal.throwIfAborted();
  host.onCommand(command);
  const result = await shell.run({ command, cwd: worktree.dir, access: "write", network, timeoutMs, signal });
  const { exitCode, output, ms } = result;
  return { command, advisory, status: statusOf(result), exitCode, output, ms, flaky: false };
}

function statusOf({ ended, exitCode, output }: CommandResult): GateResult["status"] {
  if (ended !== "exited") return ended;
  if (exitCode === 0) return "passed";
  if (exitCode === 126 || exitCode === 127) return "missing";
  // How a shell reports SIGKILL and SIGTERM.
  if (exitCode === 137 || exitCode === 143) return "killed";
  const text = output.trim();
  return wrappers.find(([, pattern]) => pattern.test(text))?.[0] ?? "failed";
}
