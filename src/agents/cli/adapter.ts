import type { Env } from "../../config/env.ts";
import type { Cli } from "../../cost/model.ts";
import type { StreamOptions } from "../../sandbox/shell.ts";
import type { AgentHost, AgentTask } from "../agent.ts";
import type { LineReader } from "./events.ts";

/** What is particular to one CLI. The driver does the rest. */
export interface Adapter {
  cli: Cli;
  launch(run: Run): Promise<Launch>;
  /** A new reader of standard output, for one process. */
  readOutput(): LineReader;
  /** For a CLI that reports each call's usage only in its own record of the session. */
  log?: { find(session: string, host: AgentHost): string | undefined; read(): LineReader };
  /** Removes what the CLI's sandbox leaves in the worktree when it is killed. */
  sweep?(worktree: NonNullable<AgentHost["worktree"]>): Promise<void>;
}

/** One process of a CLI. */
export interface Run {
  task: AgentTask<unknown>;
  host: AgentHost;
  /** The worktree, or an empty folder for a step that has none. */
  cwd: string;
  /** A private folder with a short path, which is removed when the process ends. */
  temp: string;
  input: string;
  /** The session to continue. */
  resume: string | undefined;
}

export interface Launch extends Pick<StreamOptions, "args" | "confine"> {
  /** The CLI's credentials and switches. The allowlisted environment is added to them. */
  env: Env;
  input: string;
  close?(): Promise<void>;
}

export type Login = "subscription" | "api_key";
