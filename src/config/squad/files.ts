import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { UsageError } from "../../errors.ts";
import { readText } from "../read-text.ts";
import { MAX_YAML_BYTES, parseLayer } from "../yaml/layer.ts";
import { validateLayers } from "../yaml/load-yaml.ts";
import { type Path, shapeOf } from "../yaml/shape.ts";

export const PROJECT_FILES = {
  prompt: "prompt.txt",
  profiles: "squad_profiles.yaml",
  autogen: "autogen_config.yaml",
} as const;

const MAX_PROMPT_BYTES = 1024 * 1024;

/** The project's folder, as every spelling of it resolves. */
export function realProject(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync.native(path);
  throw new UsageError(
    `--project must be a folder that holds ${PROJECT_FILES.prompt}, and ${JSON.stringify(path)} ${existsSync(path) ? "is a file" : "does not exist"}.`,
  );
}

/** UTF-16 with no BOM is valid UTF-8, with a NUL beside each letter. */
function readProjectFile(file: string, maxBytes: number): string | undefined {
  const text = readText(file, maxBytes);
  if (text?.includes("\0"))
    throw new UsageError(`Cannot read ${file}: it holds NUL characters, so save it as UTF-8 text.`);
  return text;
}

export function readPrompt(folder: string): string {
  const file = join(folder, PROJECT_FILES.prompt);
  const text = readProjectFile(file, MAX_PROMPT_BYTES);
  if (text === undefined) throw new UsageError(`${file} is missing. Write in it what the squad should build.`);
  // A repository can hold a symlink, and this text goes to a model.
  const real = realpathSync(file);
  if (dirname(real) !== folder || !/\.(txt|md)$/i.test(basename(real))) {
    throw new UsageError(`${file} links to a file that may be secret. Replace the link with the text.`);
  }
  const prompt = text.replace(/\r\n?/g, "\n").trim();
  if (prompt === "") throw new UsageError(`${file} is empty. Write in it what the squad should build.`);
  return prompt;
}

/**
 * Reads a file in AutoSquad's format, which may have keys that mean nothing here. Those that `tolerates` become notes,
 * and every other problem is an error.
 */
export function readSettings<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
  tolerates: (key: Path) => boolean,
) {
  const shape = shapeOf(schema);
  const layer = parseLayer({ file, text: readProjectFile(file, MAX_YAML_BYTES) ?? "", shape });
  const foreign = layer.problems.filter(({ unknownKey }) => unknownKey && tolerates(unknownKey));
  const problems = layer.problems.filter((problem) => !foreign.includes(problem));
  const value = validateLayers({ layers: [{ ...layer, problems }], schema, shape });
  const ignored = foreign.map(({ line, message, unknownKey: key = [] }) => ({
    key,
    note: `${basename(file)}:${line}: ${message.replace(" is not a key.", " has no effect in Tightship.").replace(/ The keys here are .*/, "")}`,
  }));
  return { value, ignored };
}
