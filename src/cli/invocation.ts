import type { Command } from "commander";
import type { Env } from "../config/env.ts";
import { resolveWorkspace, type Workspace } from "../config/workspace.ts";

/** Where a command runs, and how it speaks. */
export interface Invocation {
  workspace: Workspace;
  cwd: string;
  env: Env;
  json: boolean;
  width: number;
  /** The command's result: `value` under `--json`, and otherwise `text`. */
  print(value: unknown, text: () => string): void;
  /** A line of progress, which stays out of the way of JSON. */
  say(text: string): void;
}

export function invocationOf(command: Command): Invocation {
  const { workspaceRoot, json = false } = command.optsWithGlobals<{ workspaceRoot?: string; json?: boolean }>();
  const cwd = process.cwd();
  const env = { ...process.env };
  const progress = json ? process.stderr : process.stdout;
  return {
    workspace: resolveWorkspace({ cwd, root: workspaceRoot, env }),
    cwd,
    env,
    json,
    width: progress.columns || 120,
    print: (value, text) => void process.stdout.write(`${json ? JSON.stringify(value, null, 2) : text()}\n`),
    say: (text) => void progress.write(`${text}\n`),
  };
}

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
