import type { DiffFile, DiffLine, Hunk } from "./diff.ts";
import { LONG_LINE } from "./file-kinds.ts";

export interface Slice {
  files: DiffFile[];
  text: string;
}

function lineText({ sign, text }: DiffLine): string {
  return text.length > LONG_LINE ? `${sign}${text.slice(0, LONG_LINE)}… [cut]\n` : `${sign}${text}\n`;
}

/** Every line of a file begins with its sign, so nothing in one can pass for this header. */
export function fileHeader({ path, status, from, modes }: DiffFile): string {
  const name = (text: string) => (/\p{Cc}/u.test(text) ? JSON.stringify(text) : text);
  const facts = [status !== "modified" && status, from && `from ${name(from)}`, modes && `mode ${modes.join(" to ")}`];
  const said = facts.filter(Boolean).join(", ");
  return `File: ${name(path)}${said && ` (${said})`}\n`;
}

export function hunkText({ heading, lines, newStart }: Hunk): string {
  const start = lines.find(({ line }) => line !== undefined)?.line ?? newStart;
  return `@@ +${start} @@ ${heading.slice(0, 100)}\n${lines.map(lineText).join("")}`;
}

/** Packs the files, in order, into slices of at most `maxBytes`. Only a file that is larger than that is split. */
export function sliceDiff(files: readonly DiffFile[], maxBytes: number): Slice[] {
  const slices: Slice[] = [];
  let room = 0;
  for (const file of files) {
    for (const text of partsOf(file, maxBytes)) {
      const bytes = Buffer.byteLength(text);
      const slice = bytes <= room ? slices.at(-1) : undefined;
      room = (slice ? room : maxBytes) - bytes;
      if (!slice) slices.push({ files: [file], text });
      else {
        slice.text += text;
        if (slice.files.at(-1) !== file) slice.files.push(file);
      }
    }
  }
  return slices;
}

function partsOf(file: DiffFile, maxBytes: number): string[] {
  const header = fileHeader(file);
  const room = maxBytes - Buffer.byteLength(header);
  const sizeOf = (text: string) => Buffer.byteLength(text);
  const hunks = file.hunks.flatMap((hunk) => {
    const whole = hunkText(hunk);
    if (sizeOf(whole) <= room) return whole;
    const runs = pack(
      hunk.lines,
      (line) => sizeOf(lineText(line)),
      room - sizeOf(hunkText({ ...hunk, lines: [] })) - 8,
    );
    return runs.map((lines) => hunkText({ ...hunk, lines }));
  });
  return pack(hunks, sizeOf, room).map((texts) => header + texts.join(""));
}

function pack<Item>(items: readonly Item[], sizeOf: (item: Item) => number, limit: number): Item[][] {
  const runs: Item[][] = [];
  let room = -1;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > room) {
      runs.push([]);
      room = limit;
    }
    runs.at(-1)?.push(item);
    room -= size;
  }
  return runs;
}
