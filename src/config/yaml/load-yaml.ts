import { existsSync } from "node:fs";
import type { z } from "zod";
import { UsageError } from "../../errors.ts";
import { type Problem, refuseProblems } from "../problems.ts";
import { readText } from "../read-text.ts";
import { type Layer, MAX_YAML_BYTES, parseLayer, placeKey } from "./layer.ts";
import { allowed, nameOf, type Path, quote, type Shape, shapeAt, shapeOf } from "./shape.ts";

/**
 * Reads YAML files, each laid over the one before, and throws a UsageError that lists every problem.
 * A missing file counts as an empty one. Use `z.strictObject` in the schema, so that misspelled keys are caught.
 */
export async function loadYaml<Schema extends z.ZodType>(options: {
  files: readonly string[];
  /** Texts for those of `files` that are not on disk. */
  texts?: Record<string, string>;
  schema: Schema;
  /** Rules about what one file may say, whatever the others do. */
  checkFile?(layer: Layer): Promise<Problem[]>;
}): Promise<z.output<Schema>> {
  const { files, texts, schema, checkFile } = options;
  const shape = shapeOf(schema);
  const layers = files.map((file) => parseLayer({ file, text: texts?.[file] ?? readYaml(file), shape }));
  for (const layer of layers) layer.problems.push(...((await checkFile?.(layer)) ?? []));
  return validateLayers({ layers, schema, shape });
}

/** Every file is optional, so one under the other spelling would be passed over in silence, with its caps. */
export function readYaml(file: string): string {
  const text = readText(file, MAX_YAML_BYTES);
  const misnamed = file.replace(/\.yaml$/, ".yml");
  if (text === undefined && existsSync(misnamed))
    throw new UsageError(`${misnamed} is not read. Rename it to ${file}.`);
  return text ?? "";
}

export function validateLayers<Schema extends z.ZodType>(options: {
  layers: readonly Layer[];
  schema: Schema;
  shape: Shape;
}): z.output<Schema> {
  const { layers, schema, shape } = options;
  const problems = layers.flatMap((layer) => layer.problems);
  // Laying a later file over one that is not a mapping would hide that the whole of it is lost.
  const values = layers.map((layer) => layer.value);
  const result = schema.safeParse(values.find((value) => !isMapping(value)) ?? values.reduce(overlay, {}), {
    error: (issue) => {
      const expected = shapeAt(shape, issue.path ?? []);
      const hint =
        expected.type === "string" && isMapping(issue.input) ? ", in quotes if it has braces or a colon" : "";
      return `${issue.input === undefined ? "is missing, and " : ""}must be ${allowed(expected)}${hint}`;
    },
  });
  for (const issue of result.error?.issues ?? []) {
    const { file, line, typed } = locate(layers, issue.path);
    const isKey = issue.code === "invalid_key";
    const message = (isKey && issue.issues[0]?.message) || issue.message;
    const found = typed === undefined || isKey || shapeAt(shape, issue.path).secret ? "" : ` (found ${quote(typed)})`;
    problems.push({ file, line, message: `${nameOf(issue.path)} ${message}${found}.` });
  }
  refuseProblems(problems);
  return result.data as z.output<Schema>;
}

/** The place of the value that counts: in the last file that has it, or else of the nearest value above it. */
function locate(layers: readonly Layer[], path: Path): { file: string; line: number; typed?: string } {
  for (let length = path.length; length >= 0; length--) {
    const key = placeKey(path.slice(0, length));
    const layer = layers.findLast(({ places, value }) => places.has(key) && (path.length > 0 || !isMapping(value)));
    const place = layer?.places.get(key);
    if (layer && place) return { file: layer.file, line: place.line, typed: length > 0 ? place.typed : undefined };
  }
  return { file: layers[0]?.file ?? "", line: 1 };
}

/** Mappings are merged key by key. Anything else, a list included, is replaced. */
function overlay(below: unknown, above: unknown): unknown {
  if (!isMapping(below) || !isMapping(above)) return above;
  const merged = new Map(Object.entries(below));
  for (const [key, value] of Object.entries(above)) merged.set(key, overlay(merged.get(key), value));
  return Object.fromEntries(merged);
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
