import { statSync } from "node:fs";
import { join } from "node:path";
import { type Env, loadEnv } from "../config/env.ts";
import { loadConfig, loadConfigOver } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "../config/workspace.ts";
import { messageOf } from "../errors.ts";
import { isTracked } from "../repo/checkout.ts";
import type { WorkBase } from "../workflow/work.ts";

export interface Settings {
  config: Config;
  env: Env;
  /** Why the files on disk are not the ones in use. */
  problem?: string;
  /** The providers that an embedding program runs with agents of its own, so they need no key. */
  ownProviders?: readonly string[];
  /** With a cluster, the backends that its workers have. This machine then needs none, and no sandbox. */
  workerBackends?(): Promise<string[]>;
}

/** The current settings, under the environment of whoever gave the command, or else the host's own. */
export type SettingsSource = (env?: Env) => Promise<Settings>;

export async function loadSettings(workspace: Workspace, env: Env): Promise<Settings> {
  const source = { workspace, isTracked: (file: string) => isTracked(file, env) };
  const [config, loaded] = await Promise.all([loadConfig(source), loadEnv({ ...source, env })]);
  return { config, env: loaded };
}

/** `TIGHTSHIP_SANDBOX=off` holds for the command that has it in its real environment, and is never stored with the work. */
export function underEnvironment(settings: Settings, env: Env): Settings {
  const { config } = settings;
  const enabled = config.sandbox.enabled && env.TIGHTSHIP_SANDBOX?.toLowerCase() !== "off";
  return {
    ...settings,
    config: { ...config, sandbox: { ...config.sandbox, enabled } },
    env: { ...settings.env, ...env },
  };
}

/** The settings that one piece of work runs under. */
export async function settingsFor(
  runtime: { settings: SettingsSource; workspace: Workspace },
  { baseConfig }: Pick<WorkBase, "baseConfig">,
  env?: Env,
): Promise<Settings> {
  const settings = await runtime.settings(env);
  if (baseConfig === undefined) return settings;
  const source = { workspace: runtime.workspace, isTracked: (file: string) => isTracked(file, settings.env) };
  return { ...settings, config: await loadConfigOver(baseConfig, source) };
}

/** Reads the files again when they have changed, so an edit applies from the next step. A bad edit stops nothing. */
export function settingsSource(
  workspace: Workspace,
  hostEnv: Env,
  onChange: (settings: Settings) => void,
  fixed: Pick<Settings, "ownProviders"> = {},
): SettingsSource {
  const files = [CONFIG_FILE, LOCAL_CONFIG_FILE, ".env"].map((name) => join(workspace.root, name));
  let stamp = "";
  let current: Promise<Settings> | undefined;
  return async (env) => {
    const now = files.map((file) => statSync(file, { throwIfNoEntry: false, bigint: true })?.ctimeNs).join();
    if (!current || now !== stamp) {
      stamp = now;
      const previous = current;
      current = loadSettings(workspace, hostEnv).catch(async (error) => {
        const good = await previous?.catch(() => undefined);
        if (!good) throw error;
        return { ...good, problem: `The last good settings stay in use. ${messageOf(error)}` };
      });
      if (previous) current.then(onChange, () => {});
    }
    return { ...underEnvironment(await current, env ?? hostEnv), ...fixed };
  };
}
