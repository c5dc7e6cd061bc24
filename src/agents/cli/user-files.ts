import { z } from "zod";
import type { Env } from "../../config/env.ts";
import { readText } from "../../config/read-text.ts";
import { messageOf } from "../../errors.ts";
import { JobError } from "../../workflow/failure.ts";

const MAX_BYTES = 64 * 1024 * 1024;

/** One of a CLI's own files. An absent or empty one is parsed as `empty`. */
export function readUserFile<Content>(file: string, parse: (text: string) => Content, empty = "{}"): Content {
  const text = readText(file, MAX_BYTES)?.replace(/^\uFEFF/, "");
  try {
    return parse(text?.trim() ? text : empty);
  } catch (error) {
    throw new JobError("setup", `Cannot read ${file}. ${problemOf(error)}`);
  }
}

function problemOf(error: unknown): string {
  // JSON.parse quotes the text, which may be a token.
  if (error instanceof SyntaxError) return "It is not valid JSON.";
  if (!(error instanceof z.ZodError)) return messageOf(error);
  return error.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`).join(" ");
}

/** The variables that are set and have a name of this form. */
export function variablesLike(form: RegExp, env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value && form.test(name)));
}
