import type { Shell } from "../../sandbox/shell.ts";

/**
 * The allowlisted environment, in two parts. The variables that name package caches are for commands only: agents write
 * those caches, and a CLI or its launcher, which runs outside the sandbox, must not take code from them.
 */
export function splitEnv({ env, caches }: Shell): Record<"shared" | "commandsOnly", Record<string, string>> {
  const parts = { shared: {}, commandsOnly: {} };
  for (const [name, value] of Object.entries(env)) {
    const namesCache = caches.some((folder) => value?.includes(folder));
    if (value !== undefined) Object.assign(namesCache ? parts.commandsOnly : parts.shared, { [name]: value });
  }
  return parts;
}
