import querystring from "node:querystring";
import { paragraphs } from "../context/markdown.ts";
import { type DiffFile, linesOf } from "./diff.ts";

/** The first line of each mail of `git format-patch`. */
export const MAIL = /^From [0-9a-f]{40,} Mon Sep 17 00:00:00 2001\r*$/m;
/** How the output of `git log` begins. */
const LOG = /^commit [0-9a-f]{7,}\b/;

/** One commit's change to a file. `blobs` are the ids of its contents before and after, where git wrote them. */
export interface Patch {
  file: DiffFile;
  blobs: string[];
}

/**
 * Each file's patches as one change. `git format-patch` gives the oldest first, and `git log -p` the newest unless told
 * otherwise. A change that was undone links up both ways, and then the other files decide, or else the form of `text`.
 */
export function joinPatches(byFile: readonly Patch[][], text: string): DiffFile[] {
  const links = (order: readonly Patch[]) =>
    order.filter(({ blobs }, index) => blobs[1] && blobs[1] === order[index + 1]?.blobs[0]).length;
  const leans = byFile.map((patches) => links(patches.toReversed()) - links(patches));
  const usual = leans.reduce((sum, lean) => sum + lean, 0) || Number(LOG.test(text));
  return byFile.map((patches, index) =>
    ((leans[index] || usual) > 0 ? patches.toReversed() : patches).map(({ file }) => file).reduce(inSeries),
  );
}

/** Two patches of a series that change one file. Lines of the first get the numbers that they have after the second. */
function inSeries(first: DiffFile, second: DiffFile): DiffFile {
  const moved = new Map(linesOf(second).map(({ oldLine, line }) => [oldLine, line]));
  let shift = 0;
  const shifts = second.hunks.map(({ oldStart, lines }) => {
    shift += lines.reduce((sum, { sign }) => sum + (sign === "+" ? 1 : sign === "-" ? -1 : 0), 0);
    return { oldStart, shift };
  });
  for (const entry of linesOf(first)) {
    const { line } = entry;
    if (line === undefined) continue;
    const below = shifts.findLast(({ oldStart }) => oldStart <= line)?.shift ?? 0;
    entry.line = moved.has(line) ? moved.get(line) : line + below;
  }
  for (const entry of linesOf(second)) delete entry.oldLine;
  const status = second.status === "deleted" ? "deleted" : first.status === "added" ? "added" : "modified";
  return { ...first, ...second, status, hunks: [...first.hunks, ...second.hunks] };
}

/** The commit messages in the output of `git format-patch`, or "". */
export function messagesOfPatches(text: string): string {
  const [, ...mails] = text.split(MAIL);
  const messages = mails.map((mail) => {
    const [head = ""] = mail
      .slice(0, 50_000)
      .replaceAll("\r\n", "\n")
      .split(/\n(?:---\n|diff --git )/);
    const [headers = "", ...body] = head.split("\n\n");
    const subject = /^Subject: (?:\[[^\]]*\] )?(.*)/m.exec(headers.replaceAll("\n ", " "))?.[1] ?? "";
    // git writes a subject that is not ASCII as encoded words.
    const readable = subject.replace(/=\?UTF-8\?q\?(.*?)\?=(?: (?==\?))?/gi, (_, word: string) =>
      querystring.unescape(word.replaceAll("%", "%25").replaceAll("=", "%")),
    );
    return paragraphs(readable, ...body);
  });
  return paragraphs(...messages);
}
