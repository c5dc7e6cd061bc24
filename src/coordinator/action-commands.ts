import type { Config } from "../config/schema.ts";
import { SLOT } from "../config/sections/actions.ts";
import { UsageError } from "../errors.ts";
import { newAction } from "../workflow/action.ts";
import type { Handler } from "./handlers.ts";
import { newId } from "./ids.ts";
import { findTarget } from "./target.ts";
import { termsWithoutModels } from "./terms.ts";

export const executeAction: Handler<"execute"> = async (
  { runtime, scheduler },
  { name, params, cwd, options },
  env,
) => {
  const settings = await runtime.settings(env);
  const { actions } = settings.config;
  const action = Object.hasOwn(actions, name) ? actions[name] : undefined;
  if (!action) {
    const names = Object.keys(actions).join(", ");
    throw new UsageError(
      names
        ? `There is no action ${name}. The actions are: ${names}.`
        : "`execute` is off: team_runtime.yaml has no `actions`.",
    );
  }
  const argv = argvOf(name, action, params);
  const { target, notes: where } = await findTarget(runtime.workspace, cwd, settings.env);
  const { terms, notes } = await termsWithoutModels({ settings, scope: "request", options });
  const id = newId(runtime.store, "a");
  scheduler.start(newAction({ ...terms, id, target, name, argv }), env);
  return { work: id, background: action.lifecycle === "managed", notes: [...where, ...notes] };
};

function argvOf(
  name: string,
  { command, allowed_params }: Config["actions"][string],
  params: Record<string, string>,
): string[] {
  const unknown = Object.keys(params).find((key) => !allowed_params.includes(key));
  if (unknown)
    throw new UsageError(`${name} has no parameter ${unknown}. It takes: ${allowed_params.join(", ") || "none"}.`);
  return command.map((word) =>
    word.replace(SLOT, (_slot, key: string, offset: number) => {
      const value = Object.hasOwn(params, key) ? params[key] : undefined;
      if (value === undefined) throw new UsageError(`${name} needs the parameter ${key}.`);
      if (offset === 0 && value.startsWith("-"))
        throw new UsageError(
          `The parameter ${key} cannot begin with a dash, since ${command[0]} would take it for an option.`,
        );
      return value;
    }),
  );
}
