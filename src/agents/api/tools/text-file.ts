/**
 * A model sees a file as plain text: `\n` endings, no BOM, and U+FFFD for bytes that are not UTF-8. These functions
 * put its changes back into the file's own form, so that only what it meant to change does.
 */
import { isUtf8 } from "node:buffer";

interface Line {
  text: string;
  /** The line's bytes, one character each. */
  raw: string;
  ending: string;
}

const BOM = "\xef\xbb\xbf";
const UNREADABLE = /\uFFFD+/g;

const rawOf = (text: string) => Buffer.from(text).toString("latin1");

export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** The file with its only occurrence of `old` replaced. */
export function replaceOnce(bytes: Buffer, old: string, replacement: string): Buffer {
  const file = parse(bytes);
  const [wanted, given] = [plainText(old), plainText(replacement)];
  if (wanted === "") throw new Error("`old` is empty. Use `write` to make a file.");
  if (wanted === given) throw new Error("`old` and `new` are the same.");
  const text = file.lines.map((line) => `${line.text}\n`).join("");
  const start = text.indexOf(wanted);
  if (start < 0) throw new Error("`old` is not in the file. Read it, and copy the text exactly, spaces included.");
  const lineAt = (index: number) => text.slice(0, index).split("\n").length - 1;
  const again = text.indexOf(wanted, start + 1);
  if (again >= 0) {
    throw new Error(
      `\`old\` is in the file more than once (lines ${lineAt(start) + 1} and ${lineAt(again) + 1}). Include more around it.`,
    );
  }

  const end = start + wanted.length;
  const before = text.slice(0, start).slice(text.slice(0, start).lastIndexOf("\n") + 1);
  const after = text.slice(end, text.indexOf("\n", end) + 1);
  const atOpenEnd = !file.endsInNewline && end === text.length - 1;
  const changed = before + given + (atOpenEnd && given.endsWith("\n") ? "" : after);
  const endsInNewline = file.endsInNewline || (atOpenEnd && given === `${wanted}\n`);
  return splice({ ...file, endsInNewline }, lineAt(start), lineAt(end) + 1, changed);
}

/** The file with all its text replaced. */
export function rewrite(bytes: Buffer, content: string): Buffer {
  const file = parse(bytes);
  if (file.lines.length === 0) return Buffer.from(file.bom + rawOf(content), "latin1");
  const [text, was] = [plainText(content), plainText(bytes.toString())];
  const onlyFinalNewline = text === `${was}\n` || was === `${text}\n`;
  const endsInNewline = onlyFinalNewline ? text.endsWith("\n") : file.endsInNewline;
  return splice({ ...file, endsInNewline }, 0, file.lines.length, text);
}

function parse(bytes: Buffer) {
  const whole = bytes.toString("latin1");
  const bom = whole.startsWith(BOM) ? BOM : "";
  const lines = Array.from(
    whole.slice(bom.length).matchAll(/(?!$)([^\r\n]*)(\r\n?|\n|$)/g),
    ([, raw = "", ending = ""]) => ({
      text: /[\x80-\xff]/.test(raw) ? Buffer.from(raw, "latin1").toString() : raw,
      raw,
      ending,
    }),
  );
  return { bom, lines, endsInNewline: lines.at(-1)?.ending !== "" };
}

function splice(file: ReturnType<typeof parse>, from: number, to: number, text: string): Buffer {
  const texts = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const replaced = file.lines.slice(from, to);
  const lines = [...file.lines.slice(0, from), ...carryOver(replaced, texts), ...file.lines.slice(to)];
  // A line that has no ending of its own takes that of the line before it.
  let ending = replaced[0]?.ending || file.lines[0]?.ending || "\n";
  const raw = lines.map((line, index) => {
    ending = line.ending || ending;
    return index === lines.length - 1 && !file.endsInNewline ? line.raw : line.raw + ending;
  });
  return Buffer.from(file.bom + raw.join(""), "latin1");
}

/** Lines that stay keep their bytes. A changed line takes the ending of the line that stood in its place. */
function carryOver(old: Line[], texts: string[]): Line[] {
  const places = new Map<string, number[]>();
  for (const [index, { text }] of [...old.entries()].reverse()) places.getOrInsert(text, []).push(index);
  // Lines that are still in their place claim themselves first, so that a changed line's twin does not take it.
  let head = 0;
  while (head < texts.length && old[head]?.text === texts[head]) head++;
  let tail = 0;
  while (head + tail < Math.min(old.length, texts.length) && old.at(-1 - tail)?.text === texts.at(-1 - tail)) tail++;
  const shift = old.length - texts.length;
  const inPlace = texts.map((text, index) => {
    if (index >= texts.length - tail) return index + shift;
    return index < head || (shift === 0 && old[index]?.text === text) ? index : undefined;
  });
  const kept = new Set(inPlace);
  const sources = texts.map((text, index) => {
    let source = inPlace[index];
    if (source !== undefined) return source;
    do source = places.get(text)?.pop();
    while (source !== undefined && kept.has(source));
    kept.add(source);
    return source;
  });

  const encode = encoder(
    old.filter((_, index) => !kept.has(index)),
    texts.filter((_, index) => sources[index] === undefined),
  );
  let next = 0;
  return texts.map((text, index) => {
    const source = sources[index];
    const same = source === undefined ? undefined : old[source];
    if (source !== undefined && same) {
      next = source + 1;
      return same;
    }
    return { text, raw: encode(text), ending: (!kept.has(next) && old[next++]?.ending) || "" };
  });
}

/** Encodes the added lines in turn, giving each run of U+FFFD the bytes that it stood for in the removed ones. */
function encoder(removed: Line[], added: string[]): (text: string) => string {
  if (removed.every(({ raw }) => isUtf8(Buffer.from(raw, "latin1")))) return rawOf;
  const runs = removed.flatMap(unreadableRuns);
  const wanted = added.join("\n").match(UNREADABLE)?.length ?? 0;
  if (wanted > 0 && wanted !== runs.length) {
    throw new Error(
      "These lines hold bytes that are not UTF-8, shown as \uFFFD. Keep all of those in one change, or none.",
    );
  }
  return (text) =>
    text
      .split(UNREADABLE)
      .map(rawOf)
      .reduce((line, piece) => line + runs.shift() + piece);
}

function unreadableRuns({ text, raw }: Line): string[] {
  const [first = "", ...pieces] = text.split(UNREADABLE).map(rawOf);
  let at = first.length;
  return pieces.map((piece) => {
    const end = piece ? raw.indexOf(piece, at + 1) : raw.length;
    const run = raw.slice(at, end);
    at = end + piece.length;
    return run;
  });
}
