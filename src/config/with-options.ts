import type { RunOptions } from "../workflow/run-options.ts";
import type { Env } from "./env.ts";
import type { Config } from "./schema.ts";

/** The config as one piece of work sees it: its own options win. */
export function withOptions(config: Config, options: RunOptions): Config {
  const { stepTimeout } = options;
  return {
    ...config,
    stance: options.stance ?? config.stance,
    setup: options.setup ?? config.setup,
    gates: options.gates?.map((command) => ({ command, advisory: false })) ?? config.gates,
    sandbox: { ...config.sandbox, enabled: options.sandbox ?? config.sandbox.enabled },
    temperature: options.temperature ?? config.temperature,
    limits: {
      ...config.limits,
      ...(stepTimeout && { step_seconds: stepTimeout, gate_seconds: stepTimeout }),
      output_tokens: options.outputTokens ?? config.limits.output_tokens,
      command_seconds: options.commandTimeout ?? config.limits.command_seconds,
      calls_per_step: options.callsPerStep ?? config.limits.calls_per_step,
    },
  };
}

export function envWithOptions(env: Env, { alias }: RunOptions): Env {
  return alias ? { ...env, [alias.name]: env[alias.of] } : env;
}
