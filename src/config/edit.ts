import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { messageOf, UsageError } from "../errors.ts";
import { configFiles } from "./load.ts";
import { configSchema } from "./schema.ts";
import { ensureWorkspace, type Workspace } from "./workspace.ts";
import { writeAtomically } from "./write-atomically.ts";
import { type Layer, parseLayer, placeKey } from "./yaml/layer.ts";
import { readYaml, validateLayers } from "./yaml/load-yaml.ts";
import { nameOf, shapeOf } from "./yaml/shape.ts";
import { spliceValue } from "./yaml/splice.ts";

/**
 * Sets each value in team_runtime.yaml or, where the local file would override it, there. Values that are undefined
 * are skipped. Nothing is written unless the whole result is valid. Returns the files that changed.
 */
export function setConfigValues(options: {
  workspace: Workspace;
  values: readonly (readonly [path: readonly string[], value: unknown])[];
}): string[] {
  const { workspace, values } = options;
  const shape = shapeOf(configSchema);
  const open = (file: string) => {
    const text = readYaml(file);
    return { file, saved: text, text, layer: parseLayer({ file, text, shape }) };
  };
  const [mainFile, localFile] = configFiles(workspace);
  const [main, local] = [open(mainFile), open(localFile)];

  try {
    for (const [path, value] of values) {
      if (value === undefined) continue;
      const draft = local.layer.places.has(placeKey(path)) ? local : main;
      const others = valuesBeside(draft.layer, path);
      draft.text = spliceValue(draft.text, path, value);
      draft.layer = parseLayer({ file: draft.file, text: draft.text, shape });
      if (!isDeepStrictEqual(others, valuesBeside(draft.layer, path))) {
        throw new UsageError(
          `Setting ${nameOf(path)} would change other values in ${draft.file}, such as those that share its anchor. ` +
            "Edit the file yourself.",
        );
      }
    }
    validateLayers({ layers: [main.layer, local.layer], schema: configSchema, shape });
  } catch (cause) {
    throw new UsageError(`${messageOf(cause)}\nNothing was changed.`, { cause });
  }

  if (!existsSync(workspace.root)) ensureWorkspace(workspace);
  const changed = [main, local].filter(({ saved, text }) => text !== saved);
  for (const { file, text } of changed) {
    try {
      writeAtomically(file, text);
    } catch (cause) {
      throw new UsageError(`Cannot write ${file}: ${messageOf(cause)}.`, { cause });
    }
  }
  return changed.map(({ file }) => file);
}

function valuesBeside(layer: Layer, path: readonly string[]): Map<string, string | undefined> {
  const edited = placeKey(path);
  const scalars = [...layer.places].filter(([key, { typed }]) => typed !== undefined && !key.startsWith(edited));
  return new Map(scalars.map(([key, { typed }]) => [key, typed]));
}
