import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { readNotes } from "../config/role-notes.ts";
import { listOf, text } from "../config/values.ts";
import { parseLayer } from "../config/yaml/layer.ts";
import { validateLayers } from "../config/yaml/load-yaml.ts";
import { shapeOf } from "../config/yaml/shape.ts";
import { UsageError } from "../errors.ts";
import { CODE_LENSES } from "../workflow/review-findings.ts";
import { MODEL_CLASSES } from "../workflow/vocabulary.ts";
import { matcherOf } from "./globs.ts";
import type { Lens } from "./lenses.ts";

export const LENS_FOLDER = "lenses";

export interface LensFile {
  file: string;
  text: string;
}

const frontMatter = z.strictObject({ globs: listOf(text).optional(), class: z.enum(MODEL_CLASSES).optional() });

export function isLensFile(name: string): boolean {
  return /^[^.].*\.md$/i.test(name) && !/^readme\./i.test(name);
}

export function lensPaths(workspaceRoot: string): string[] {
  const folder = join(workspaceRoot, LENS_FOLDER);
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  return names
    .filter(isLensFile)
    .sort()
    .map((name) => join(folder, name));
}

export function readLensFile(file: string): LensFile {
  return { file, text: readNotes(file) };
}

/** The built-in lenses and the users'. A file that has the name of an earlier lens takes its place. */
export function withLensFiles(builtIn: readonly Lens[], files: readonly LensFile[]): Lens[] {
  const lenses = new Map(builtIn.map((lens) => [lens.name, lens]));
  for (const file of files) {
    const { name, persona, globs, ...own } = parseLensFile(file);
    const usual = lenses.get(name) ?? { sees: () => true };
    lenses.set(name, { ...usual, name, persona, ...own, ...(globs && { sees: matcherOf(globs) }) });
  }
  return [...lenses.values()];
}

function parseLensFile({ file, text: written }: LensFile) {
  const name = basename(file).slice(0, -3).toLowerCase().replaceAll(" ", "_");
  if (!/^[a-z0-9][\w-]{0,39}$/.test(name) || [...CODE_LENSES, "arbiter"].includes(name)) {
    throw new UsageError(
      `Rename ${file}: a lens's name has up to 40 of a-z, 0-9, - and _, and is none of arbiter, ${CODE_LENSES.join(", ")}.`,
    );
  }
  const source = written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const [matter = "", yaml = ""] = /^(\s*)---[ \t]*\n/.test(source) ? splitMatter(file, source) : [];
  const shape = shapeOf(frontMatter);
  const settings = validateLayers({ layers: [parseLayer({ file, text: yaml, shape })], schema: frontMatter, shape });
  const persona = source.slice(matter.length).trim();
  if (/^(globs|class):/i.test(persona)) throw new UsageError(`${file}: put globs and class between two lines of ---.`);
  if (persona === "") throw new UsageError(`${file} does not say what to look for. Write that below its settings.`);
  return { name, persona: `# Your lens: ${name}\n\n${persona}`, ...settings };
}

/** The YAML keeps its line numbers. Most globs begin with `*`, which YAML would take for an alias, so it is quoted. */
function splitMatter(file: string, source: string): [whole: string, yaml: string] {
  const [whole, before = "", yaml = ""] = /^(\s*)---[ \t]*(\n(?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(source) ?? [];
  if (whole === undefined)
    throw new UsageError(`${file}: the settings begin with ---, so end them with a line of ---.`);
  const quoted = yaml.replace(
    /^(globs:[ \t]*|[ \t]*-[ \t]+)([^\s"'#].*?)([ \t]+#.*|[ \t]*)$/gm,
    (line, start, value) => {
      if (/["']/.test(value)) return line;
      const globs: string[] = value.replace(/^\[(.*)\]$/, "$1").match(/(?:\{[^}]*\}|[^,])+/g) ?? [];
      const list = globs.map((glob) => glob.trim());
      return start + JSON.stringify(start.startsWith("globs") ? list : value);
    },
  );
  return [whole, before + quoted];
}
