import type { FileChange } from "../workflow/evidence.ts";

export interface DiffLine {
  sign: "+" | "-" | " ";
  text: string;
  /** Its number in the new file and in the old one, where it is in them. */
  line?: number;
  oldLine?: number;
}

export interface Hunk {
  oldStart: number;
  newStart: number;
  /** The enclosing function or section, which git writes after the numbers. */
  heading: string;
  lines: DiffLine[];
}

export interface DiffFile {
  path: string;
  status: FileChange["status"];
  /** Where it was renamed or copied from. */
  from?: string;
  /** The old and the new mode, if it changed. */
  modes?: string[];
  /** Why the diff does not hold its changes. */
  absent?: string;
  hunks: Hunk[];
}

export function linesOf(file: DiffFile, sign?: DiffLine["sign"]): DiffLine[] {
  return file.hunks.flatMap(({ lines }) => (sign ? lines.filter((line) => line.sign === sign) : lines));
}

export function changeOf(file: DiffFile): FileChange {
  const { path, status } = file;
  return { path, status, added: linesOf(file, "+").length, deleted: linesOf(file, "-").length };
}
