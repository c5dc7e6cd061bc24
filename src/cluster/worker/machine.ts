import { mkdirSync } from "node:fs";
import { keyProblem, providerNamed, providerNames } from "../../agents/api/providers.ts";
import { cliLogin } from "../../agents/cli/probe.ts";
import type { Env } from "../../config/env.ts";
import type { Config } from "../../config/schema.ts";
import type { Workspace } from "../../config/workspace.ts";
import { loadSettings, underEnvironment } from "../../coordinator/settings.ts";
import { backendFor, subscriptionTo } from "../../cost/cluster-backend.ts";
import { CLIS, parseModelId } from "../../cost/model.ts";
import { UsageError } from "../../errors.ts";
import { safeName } from "../../repo/paths.ts";
import { gitVersion } from "../../repo/version.ts";
import { sandboxProblem } from "../../sandbox/availability.ts";

/** What a worker brings to every job. The coordinator can change none of it. */
export interface Machine {
  name: string;
  workspace: Workspace;
  env: Env;
  providers: Config["providers"];
  sandbox: Config["sandbox"];
  backends: string[];
}

export async function inspectMachine(options: {
  name: string;
  workspace: Workspace;
  env: Env;
  sandbox: boolean;
  /** The backends to offer, in place of all that are found. */
  only: readonly string[] | undefined;
}): Promise<Machine> {
  const { name, only } = options;
  const { config, env } = underEnvironment(await loadSettings(options.workspace, options.env), options.env);
  await gitVersion(env);
  const sandbox = { ...config.sandbox, enabled: options.sandbox && config.sandbox.enabled };
  const problem = sandbox.enabled && (await sandboxProblem(env));
  if (problem) throw new UsageError(problem);

  const found = await findBackends(config, env, only);
  const missing = only?.find((backend) => backend !== "none" && !found.has(backend));
  if (missing) {
    const known = [...found.keys(), "none"].join(", ");
    throw new UsageError(`This machine has no key or login for ${missing}. --backend can be: ${known}.`);
  }
  const backends = [...found].flatMap(([backend, offers]) => (only && !only.includes(backend) ? [] : offers));

  // Apart from a coordinator's and from other workers', so that all can be started in one folder.
  const stateDir = `${options.workspace.stateDir}-worker-${safeName(name)}`;
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  return { name, env, sandbox, backends, providers: config.providers, workspace: { ...options.workspace, stateDir } };
}

async function findBackends(config: Config, env: Env, asked: readonly string[] = []): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  for (const provider of providerNames(config)) {
    const model = parseModelId(`${provider}/any`);
    const backend = backendFor(model);
    // Nothing shows whether a built-in provider that needs no key is running here, so the owner has to say so.
    const evident = provider in config.providers || providerNamed(provider, config)?.keys.length;
    if ((evident || asked.includes(backend)) && !keyProblem(model, config, env)) found.set(backend, [backend]);
  }
  for (const cli of CLIS) {
    const login = await cliLogin(cli, env);
    if (login) found.set(cli, login === "subscription" ? [cli, subscriptionTo(cli)] : [cli]);
  }
  return found;
}

/** The coordinator says what the project needs, and the worker what its commands and calls may reach. */
export function configOn({ providers, sandbox }: Machine, shared: Config): Config {
  const { copy, hosts } = shared.sandbox;
  return { ...shared, providers, sandbox: { ...sandbox, copy, hosts: [...hosts, ...sandbox.hosts] } };
}
