import type { Env } from "../config/env.ts";
import { UsageError } from "../errors.ts";
import { setRolePaused } from "../store/memos.ts";
import { mergeOptions, type RunOptions } from "../workflow/run-options.ts";
import { executeAction } from "./action-commands.ts";
import { addToBacklog, changeItem, importBacklog } from "./backlog-commands.ts";
import { type Command, type CommandOf, parseCommand, type Receipt } from "./commands.ts";
import { startGoal } from "./goal-commands.ts";
import { startParse } from "./parser-command.ts";
import { launchRequest } from "./request-commands.ts";
import { haltWork, resumeWork } from "./resume.ts";
import type { Runtime } from "./runtime.ts";
import type { Scheduler } from "./scheduler.ts";
import { addRequirement, confirmSprint, startSprint, stopSprint } from "./sprint-commands.ts";
import { startSquad } from "./squad-commands.ts";

/** What the writer has when it is the daemon. */
export interface Daemon {
  /** The options of the work that it starts by itself, and the folder that it was started in. */
  options: RunOptions;
  cwd: string;
  relayTransport: "internal" | "discord";
  /** The newest errors in its log. */
  errors(): string[];
  /** Starts serving the page, if it does not yet, and returns the link. */
  dashboard?(port?: number): Promise<string>;
  stop(): void;
}

export interface Team {
  runtime: Runtime;
  scheduler: Scheduler;
  daemon?: Daemon;
}

/** `env` is the environment of the terminal that gave the command, if one did. */
export type Handler<Type extends Command["type"]> = (
  team: Team,
  command: CommandOf<Type>,
  env?: Env,
) => Promise<Receipt>;

/** Each has a worktree and processes of its own. */
const MAX_ACTIVE = 100;

const HANDLERS: { [Type in Command["type"]]: Handler<Type> } = {
  do: launchRequest,
  resume: resumeWork,
  cancel: haltWork,
  interrupt: haltWork,
  backlog_add: addToBacklog,
  backlog_set: changeItem,
  backlog_import: importBacklog,
  sprint_start: startSprint,
  sprint_confirm: confirmSprint,
  sprint_stop: stopSprint,
  sprint_require: addRequirement,
  goal_start: startGoal,
  squad: startSquad,
  review: async (...given) => (await import("./review-command.ts")).startReview(...given),
  execute: executeAction,
  parse: startParse,
  async pause({ runtime, scheduler }, { role, paused }) {
    setRolePaused(runtime.store, role, paused);
    for (const id of scheduler.active()) scheduler.adopt(id);
    return {
      notes: [
        paused
          ? `The ${role} is paused. Its steps wait for: tightship start --agent ${role}`
          : `The ${role} is at work.`,
      ],
    };
  },
  dashboard: async ({ daemon }, { port }) => ({ url: await daemon?.dashboard?.(port), notes: [] }),
  async shut_down({ daemon }) {
    setImmediate(() => daemon?.stop());
    return { notes: [] };
  },
};

export async function handle(team: Team, input: unknown, env?: Env): Promise<Receipt> {
  const data = parseCommand(input);
  if ("cwd" in data && data.type !== "backlog_add" && team.scheduler.active().length >= MAX_ACTIVE) {
    throw new UsageError(
      `${MAX_ACTIVE} pieces of work are running already. Wait for some, or queue this with: tightship backlog add`,
    );
  }
  const command =
    "options" in data && data.type !== "resume" && data.type !== "sprint_confirm" && !env
      ? withDaemonDefaults(data, team)
      : data;
  return dispatch(team, command.type, command, env);
}

function dispatch<Type extends Command["type"]>(team: Team, type: Type, command: CommandOf<Type>, env?: Env) {
  return HANDLERS[type](team, command, env);
}

/** New work that no terminal asked for runs as the daemon was told to, and where it was started. */
function withDaemonDefaults<Start extends { cwd?: string; options: RunOptions }>(
  start: Start,
  { daemon }: Team,
): Start {
  return { ...start, cwd: start.cwd ?? daemon?.cwd, options: mergeOptions(daemon?.options ?? {}, start.options) };
}
