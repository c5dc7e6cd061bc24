import { stripVTControlCharacters } from "node:util";
import { UsageError } from "../errors.ts";
import type { DiffFile, Hunk } from "./diff.ts";
import { NO_FILE, pathOfGitHeader, pathOfPair, readPath } from "./diff-paths.ts";
import { joinPatches, MAIL, type Patch } from "./patch-series.ts";

const MAX_FILES = 20_000;
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/s;
const GIT_FIELD =
  /^(index|old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index) (.*)/;

/** Reads a unified diff from git or diff, with whatever text stands around it. A damaged one is refused. */
export function parseDiff(input: string): DiffFile[] {
  // No line of a diff begins with an escape, unless the diff was saved with its colours.
  const text = `\n${input}`.includes("\n\x1b[") ? stripVTControlCharacters(input) : input;
  const lines = text
    .replace(/^\uFEFF/, "")
    .split(text.includes("\n") ? "\n" : "\r")
    .map(withoutReturns);
  const files = new Map<string, Patch[]>();
  for (let at = 0; at < lines.length;) {
    const { file, blobs = [], next } = readFile(lines, at);
    at = next;
    if (!file) continue;
    files.getOrInsert(file.path, []).push({ file, blobs });
    if (files.size > MAX_FILES) throw new UsageError(`The diff has more than ${MAX_FILES} files. Review it in parts.`);
  }
  if (files.size > 0 || text.trim() === "") return joinPatches([...files.values()], text);
  throw new UsageError("That is not a unified diff in UTF-8. Make one with: git diff --output=changes.diff");
}

function withoutReturns(line: string): string {
  let end = line.length;
  while (line[end - 1] === "\r") end--;
  return line.slice(0, end);
}

function damaged(at: number, problem: string): UsageError {
  return new UsageError(`The diff is damaged at line ${at + 1}: ${problem}. Make it again with git diff.`);
}

function readFile(lines: readonly string[], start: number): Partial<Patch> & { next: number } {
  const first = lines[start] ?? "";
  if (/^diff --(cc|combined) /.test(first)) {
    throw new UsageError("That is a merge's combined diff. Review the merge against one parent: HEAD^..HEAD");
  }
  if (MAIL.test(first)) return { next: endOfMessage(lines, start) };
  if (HUNK.test(first)) throw damaged(start, "this hunk belongs to no file");
  const names = /^diff --git (.*)/.exec(first)?.[1];
  const fields = new Map<string, string>();
  let at = names === undefined ? start : start + 1;
  for (; names !== undefined; at++) {
    const [, name, value = ""] = GIT_FIELD.exec(lines[at] ?? "") ?? [];
    if (!name) break;
    fields.set(name, value.trim());
  }
  const [, ...binary] = /^Binary files (.{1,4096}) and (.{1,4096}) differ/.exec(lines[at] ?? "") ?? [];
  const hasPair = lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ");
  const [before, after] = (hasPair ? lines.slice(at, at + 2).map((line) => line.slice(4)) : binary).map(readPath);
  if (names === undefined && after === undefined) return { file: onlyNamed(first), next: start + 1 };

  const [from, to] = ["from", "to"].map((end) => fields.get(`rename ${end}`) ?? fields.get(`copy ${end}`));
  const path = (to && readPath(to)) || pathOfGitHeader(names ?? "") || (before && after && pathOfPair(before, after));
  if (!path) throw damaged(start, "it names no file");
  if (fields.size === 0 && after === undefined) throw damaged(start, "nothing follows this header");
  const added = fields.has("new file mode") || before === NO_FILE;
  const deleted = fields.has("deleted file mode") || after === NO_FILE;
  const file: DiffFile = { path, status: added ? "added" : deleted ? "deleted" : "modified", hunks: [] };
  if (from) file.from = readPath(from);
  if (fields.has("new mode")) file.modes = [fields.get("old mode") ?? "", fields.get("new mode") ?? ""];
  if (binary.length > 0 || lines[at]?.startsWith("GIT binary patch")) file.absent = "binary";
  at += hasPair ? 2 : file.absent ? 1 : 0;
  while (hasPair && HUNK.test(lines[at] ?? "")) at = readHunk(lines, at, file.hunks);
  if (hasPair && file.hunks.length === 0) throw damaged(at, "a hunk should begin here");
  // Ids are abbreviated, and not always to the same length.
  const blobs = fields
    .get("index")
    ?.split("..")
    .map((id) => id.slice(0, 7));
  return { file, blobs, next: at };
}

/** A commit's message may quote a diff, which is no part of the change. */
function endOfMessage(lines: readonly string[], start: number): number {
  let at = start + 1;
  while (at < lines.length && !/^(---$|diff -|Index: )/.test(lines[at] ?? "")) at++;
  return at;
}

/** A change that the diff tells of in a line of prose. */
function onlyNamed(line: string): DiffFile | undefined {
  const [, folder, name] = /^Only in ([^:]+): (.+)/.exec(line) ?? [];
  const [, submodule] = /^Submodule (.{1,4096}?) [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}\b/.exec(line) ?? [];
  const path = name ? `${folder}/${name}` : submodule;
  const absent = name ? "on one side only, and diff was run without -N" : "submodule";
  return path ? { path, status: "modified", absent, hunks: [] } : undefined;
}

/** Goes by the header's counts, since a removed line may look like a header. Returns the position after the hunk. */
function readHunk(lines: readonly string[], start: number, hunks: Hunk[]): number {
  const [, oldStart, oldCount = 1, newStart, newCount = 1, heading = ""] = HUNK.exec(lines[start] ?? "") ?? [];
  // A side with no lines is numbered by the line before it.
  let oldLine = Number(oldStart) + (oldCount === "0" ? 1 : 0);
  let line = Number(newStart) + (newCount === "0" ? 1 : 0);
  const hunk: Hunk = { oldStart: oldLine, newStart: line, heading, lines: [] };
  const [oldEnd, newEnd] = [oldLine + Number(oldCount), line + Number(newCount)];
  hunks.push(hunk);
  let at = start + 1;
  for (; oldLine < oldEnd || line < newEnd || lines[at]?.startsWith("\\"); at++) {
    // Editors and mail trim a blank line of context to nothing.
    const sign = lines[at] === "" && at < lines.length - 1 ? " " : lines[at]?.[0];
    const text = lines[at]?.slice(1) ?? "";
    if (sign === "+" && line < newEnd) hunk.lines.push({ sign, text, line: line++ });
    else if (sign === "-" && oldLine < oldEnd) hunk.lines.push({ sign, text, oldLine: oldLine++ });
    else if (sign === " " && line < newEnd && oldLine < oldEnd) {
      hunk.lines.push({ sign, text, line: line++, oldLine: oldLine++ });
    } else if (sign === undefined && newEnd - line === oldEnd - oldLine && isOnlyContextLeft(hunk, newEnd - line))
      break;
    else if (sign !== "\\") throw damaged(at, "the hunk is shorter than its header says");
  }
  if (/^(\+|-(?!--|- *$))/.test(lines[at] ?? "")) throw damaged(at, "the hunk is longer than its header says");
  return at;
}

/** Blank lines of context at the very end are lost when the text is trimmed. */
function isOnlyContextLeft({ lines }: Hunk, left: number): boolean {
  return left <= 3 && lines.some(({ sign }) => sign !== " ");
}
