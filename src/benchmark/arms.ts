import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Env } from "../config/env.ts";
import { configFiles, loadConfigFiles } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { telemetry } from "../config/sections/money.ts";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "../config/workspace.ts";
import { loadYaml } from "../config/yaml/load-yaml.ts";
import { UsageError } from "../errors.ts";
import { isTracked } from "../repo/checkout.ts";
import { STANCES } from "../workflow/vocabulary.ts";
import { type Layer, PRESETS, type Preset } from "./presets.ts";

export interface Arm {
  name: string;
  config: Config;
}

export interface ArmChoice {
  cwd: string;
  env: Env;
  workspace: Workspace;
  live?: boolean;
  preset?: Preset;
  /** Each a stance or a config file. */
  a?: string;
  b?: string;
  runtimeConfig?: string;
  rateCardFile?: string;
}

export type Mechanism = "window" | "masking";

/** Each arm is the base config with one layer over it. */
export async function loadArms(choice: ArmChoice): Promise<[Arm, Arm]> {
  const { a, b, preset = "compaction", rateCardFile } = choice;
  if ((a === undefined) !== (b === undefined)) throw new UsageError("Name both arms: --a frugal --b balanced");
  const base = baseFiles(choice);
  const cards =
    rateCardFile === undefined
      ? undefined
      : await loadYaml({ files: [found(choice, rateCardFile, "--rate-card-file")], schema: telemetry });

  async function load({ name, file, settings }: Layer): Promise<Arm> {
    const config = await loadConfigFiles({
      files: [...base, file ?? name],
      texts: settings && { [name]: JSON.stringify(settings) },
      isTracked: (path) => isTracked(path, choice.env),
    });
    const rate_cards = { ...config.telemetry.rate_cards, ...cards?.rate_cards };
    return { name, config: { ...config, telemetry: { enabled: true, rate_cards } } };
  }

  const [first, second] =
    a !== undefined && b !== undefined ? [layerOf(choice, a, "--a"), layerOf(choice, b, "--b")] : PRESETS[preset];
  return [await load(first), await load(second)];
}

function baseFiles(choice: ArmChoice): string[] {
  if (choice.runtimeConfig === undefined) return choice.live ? configFiles(choice.workspace) : [];
  const path = found(choice, choice.runtimeConfig, "--runtime-config");
  if (!existsSync(`${path}/`)) return [path];
  return [found(choice, join(path, CONFIG_FILE), "--runtime-config"), join(path, LOCAL_CONFIG_FILE)];
}

function layerOf(choice: ArmChoice, given: string, flag: string): Layer {
  const stance = STANCES.find((name) => name === given.trim().toLowerCase());
  if (stance) return { name: stance, settings: { stance } };
  return {
    name: basename(given),
    file: found(choice, given, flag, `a stance (${STANCES.join(", ")}) or a config file`),
  };
}

function found({ cwd }: ArmChoice, given: string, flag: string, wanted = "a YAML file"): string {
  const path = resolve(cwd, given);
  if (existsSync(path)) return path;
  throw new UsageError(`There is no ${path}. ${flag} takes ${wanted}.`);
}

/** Where the arms differ in compaction alone, the mechanisms that differ. A comparison of those needs them to fire. */
export function mechanismsCompared([{ config: a }, { config: b }]: [Arm, Arm]): Mechanism[] {
  if (!isDeepStrictEqual({ ...a, compaction: b.compaction, prompt_context: b.prompt_context }, b)) return [];
  return [
    ...(isDeepStrictEqual(a.prompt_context, b.prompt_context) ? [] : ["window" as const]),
    ...(isDeepStrictEqual(a.compaction, b.compaction) ? [] : ["masking" as const]),
  ];
}
