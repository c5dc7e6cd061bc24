import { readFileSync, statSync } from "node:fs";
import { hasCode, messageOf, UsageError } from "../errors.ts";

/** The text of a file that the user keeps, BOM and line endings included, or undefined if there is no such file. */
export function readText(file: string, maxBytes: number): string | undefined {
  let problem: string;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) problem = "it is not a file";
    else if (stats.size > maxBytes) problem = `it is over the limit of ${maxBytes / 1024} KiB`;
    else return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    problem = hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA") ? "save it as UTF-8" : messageOf(error);
  }
  throw new UsageError(`Cannot read ${file}: ${problem}.`);
}
