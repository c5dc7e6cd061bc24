import type { Env } from "../../config/env.ts";
import { type Config, configSchema } from "../../config/schema.ts";
import type { Workspace } from "../../config/workspace.ts";
import { loadSettings } from "../../coordinator/settings.ts";

/** A writer goes on after a bad edit of the settings, and reports it. So the edit must not stop a viewer either. */
export function viewerConfig(workspace: Workspace, env: Env, lastGood?: Config): Promise<Config> {
  return loadSettings(workspace, env).then(
    ({ config }) => config,
    () => lastGood ?? configSchema.parse({}),
  );
}
