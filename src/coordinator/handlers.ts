import type { Env } from "../config/env.ts";
import { UsageError } from "../errors.ts";
import { type Command, type CommandOf, commandSchema, type Receipt } from "./commands.ts";
import { haltWork, resumeWork, startRequest } from "./request-commands.ts";
import type { Runtime } from "./runtime.ts";
import type { Scheduler } from "./scheduler.ts";

export interface Team {
  runtime: Runtime;
  scheduler: Scheduler;
}

/** `env` is the environment of the terminal that gave the command, if one did. */
export type Handler<Type extends Command["type"]> = (
  team: Team,
  command: CommandOf<Type>,
  env?: Env,
) => Promise<Receipt>;

const HANDLERS: { [Type in Command["type"]]: Handler<Type> } = {
  do: startRequest,
  resume: resumeWork,
  cancel: haltWork,
  interrupt: haltWork,
};

export async function handle(team: Team, input: unknown, env?: Env): Promise<Receipt> {
  const parsed = commandSchema.safeParse(input);
  if (!parsed.success) throw new UsageError(parsed.error.issues.map((issue) => issue.message).join("\n"));
  return dispatch(team, parsed.data.type, parsed.data, env);
}

function dispatch<Type extends Command["type"]>(team: Team, type: Type, command: CommandOf<Type>, env?: Env) {
  return HANDLERS[type](team, command, env);
}
