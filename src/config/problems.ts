import { UsageError } from "../errors.ts";

/** Something wrong at one place in a file. */
export interface Problem {
  file: string;
  line: number;
  message: string;
  /** Where all that is wrong is that the schema has no such key. */
  unknownKey?: readonly PropertyKey[];
}

const MAX_SHOWN = 50;

/** Throws one error that lists them all, so that a file is put right in one go. */
export function refuseProblems(problems: readonly Problem[]): void {
  if (problems.length === 0) return;
  const lines = problems
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .slice(0, MAX_SHOWN)
    .map(({ file, line, message }) => `${file}:${line}: ${message.replace(/\p{Cc}/gu, "?")}`);
  if (problems.length > MAX_SHOWN) lines.push(`And ${problems.length - MAX_SHOWN} more.`);
  throw new UsageError(lines.join("\n"));
}
