import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Problem } from "./problems.ts";
import { type Config, configSchema } from "./schema.ts";
import { type IsTracked, isFromRepository } from "./trust.ts";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "./workspace.ts";
import { type Layer, placeKey } from "./yaml/layer.ts";
import { isMapping, loadYaml } from "./yaml/load-yaml.ts";
import { nameOf } from "./yaml/shape.ts";

/** team_runtime.yaml, then the owner's local file, which is laid over it. */
export function configFiles(workspace: Workspace): [main: string, local: string] {
  return [workspace.configFile, join(workspace.root, LOCAL_CONFIG_FILE)];
}

export function loadConfig(options: { workspace: Workspace; isTracked: IsTracked }): Promise<Config> {
  return loadConfigFiles({ files: configFiles(options.workspace), isTracked: options.isTracked });
}

/** Each file is laid over the one before. `texts` has those that are not on disk. */
export function loadConfigFiles(options: {
  files: readonly string[];
  texts?: Record<string, string>;
  isTracked: IsTracked;
}): Promise<Config> {
  return loadYaml({
    ...options,
    schema: configSchema,
    checkFile: (layer) => trustProblems(layer, (file) => isFromRepository(file, options.isTracked)),
  });
}

/** The owner's untracked files over `base`, the text that another branch has. What this checkout tracks is left out. */
export async function loadConfigOver(
  base: string,
  options: { workspace: Workspace; isTracked: IsTracked },
): Promise<Config> {
  const name = `${CONFIG_FILE} of the base branch`;
  const files = [name];
  for (const file of configFiles(options.workspace)) {
    if (existsSync(file) && !(await isFromRepository(file, options.isTracked))) files.push(file);
  }
  const checkFile = (layer: Layer) => trustProblems(layer, async (file) => file === name);
  return loadYaml({ files, texts: { [name]: base }, schema: configSchema, checkFile });
}

async function trustProblems({ file, value, places }: Layer, isTheirs: IsTracked): Promise<Problem[]> {
  const paths = ownerOnlyPaths(value);
  if (paths.length === 0 || !(await isTheirs(file))) return [];
  const fix =
    basename(file) === LOCAL_CONFIG_FILE
      ? "untrack this file with `git rm --cached`"
      : `move it to ${LOCAL_CONFIG_FILE} in the same folder, which \`tightship init\` has git ignore`;
  return paths.map((path) => ({
    file,
    line: places.get(placeKey(path))?.line ?? 1,
    message: `${nameOf(path)} is refused in a file that git tracks, since others can write there. If it is yours, ${fix}.`,
  }));
}

/** Anything under `sandbox` counts unless it is known to widen nothing, so a key that is added later is covered. */
function ownerOnlyPaths(config: unknown): string[][] {
  if (!isMapping(config)) return [];
  const entriesOf = (value: unknown) => (isMapping(value) ? Object.entries(value) : []);
  const widening = entriesOf(config.sandbox).filter(([key, value]) =>
    key === "enabled" ? value !== true : !Array.isArray(value) || value.length > 0,
  );
  return [
    ...widening.map(([key]) => ["sandbox", key]),
    ...entriesOf(config.research_defaults).flatMap(([key]) => (key === "command" ? [["research_defaults", key]] : [])),
    ...["webhooks", "allowed_user_ids", "allowed_role_ids"].flatMap((key) =>
      [config[key] ?? []].flat().length > 0 ? [[key]] : [],
    ),
    ...(config.cluster === undefined ? [] : [["cluster"]]),
    ...(config.delivery === "pull_request" ? [["delivery"]] : []),
    ...entriesOf(config.github).flatMap(([key, value]) => (value === false ? [] : [["github", key]])),
    ...entriesOf(config.providers).map(([name]) => ["providers", name]),
  ];
}
