import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { UsageError } from "../errors.ts";
import { type Problem, refuseProblems } from "./problems.ts";
import { readText } from "./read-text.ts";
import { type IsTracked, isFromRepository } from "./trust.ts";
import type { Workspace } from "./workspace.ts";

export type Env = Readonly<Record<string, string | undefined>>;

const MAX_BYTES = 256 * 1024;

/** The real environment, over the workspace's own `.env`. */
export async function loadEnv(options: { workspace: Workspace; env: Env; isTracked: IsTracked }): Promise<Env> {
  const file = join(options.workspace.root, ".env");
  const { variables, problems } = readEnvFile(file);
  refuseProblems(problems);
  // No list could name every variable that commands git, Node, a proxy or a CLI, so a tracked file sets none.
  if (variables.length > 0 && (await isFromRepository(file, options.isTracked))) {
    throw new UsageError(
      `${file} is refused because git tracks it, and its variables could redirect your keys or choose what runs. ` +
        "If it is yours, untrack it with `git rm --cached`. If it is the application's, use another --workspace-root.",
    );
  }
  const real = Object.entries(options.env).filter(([, value]) => value !== undefined);
  return Object.fromEntries([...variables, ...real]);
}

/** An assignment, whose value may span lines if it is quoted, or else any other line. */
const ENTRY = /[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*("[^"]*"|'[^']*'|`[^`]*`|)([^\n]*)\n|([^\n]*)\n/g;

/**
 * parseEnv drops a stray line, cuts a value at #, and takes the line after `NAME= ` for its value, all in silence.
 * So it is given one checked value at a time. No message repeats a line, which may be a secret.
 */
export function readEnvFile(file: string): { variables: [string, string | undefined][]; problems: Problem[] } {
  // Python projects often give this name to a virtual environment.
  if (existsSync(join(file, "pyvenv.cfg"))) return { variables: [], problems: [] };
  const text = `${readText(file, MAX_BYTES) ?? ""}\n`.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const variables = new Map<string, string | undefined>();
  const problems: Problem[] = [];
  const isComment = (rest: string) => /^\s*(#|$)/.test(rest);
  let line = 1;
  for (const [entry, name, quoted, rest = "", other = ""] of text.matchAll(ENTRY)) {
    const report = (message: string) => problems.push({ file, line, message });
    if (name === undefined) {
      if (!isComment(other)) report("Write this line as NAME=value, or begin it with #.");
    } else if (quoted ? !isComment(rest) : /^["'`“”‘’]/.test(rest)) {
      report(`The value of ${name} must stand in one pair of straight quotes, of a kind that it does not contain.`);
    } else if (!quoted && /^[^#]*[^\s#]#/.test(rest)) {
      report(`The value of ${name} has a #. Put the value in quotes, or a space before the comment.`);
    } else if (entry.includes("\0")) {
      report(`The value of ${name} has a NUL character, which no variable can hold.`);
    } else {
      variables.set(name, parseEnv(`VALUE=${quoted || rest.split("#", 1).join().trim()}\n`).VALUE);
    }
    line += entry.split("\n").length - 1;
  }
  return { variables: [...variables].filter(([, value]) => value), problems };
}
