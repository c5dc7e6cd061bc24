import type { RunOptions } from "../workflow/run-options.ts";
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
    limits: { ...config.limits, ...(stepTimeout && { step_seconds: stepTimeout, gate_seconds: stepTimeout }) },
  };
}
