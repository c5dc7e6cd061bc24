import type { Language } from "./languages.ts";

/** A line of code and its place among the blocks. */
export interface Line {
  /** Without surrounding space, or a comma or semicolon at its end. */
  text: string;
  /** The same with comments removed, and the insides of strings blanked. */
  code: string;
  /** It begins inside a string. */
  isQuoted: boolean;
  /** The line that opened the innermost block around it. */
  parent: Line | undefined;
}

/** Deeper blocks count as one, which bounds the recursion of whoever walks them. */
const maxDepth = 200;

/** The lines that are neither blank nor mere comment. It reads brackets and indentation, and is no parser. */
export function outline(source: string, language: Language): Line[] {
  const text = source.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const masked = text.replace(language.quoted, mask).split("\n");
  const lines: Line[] = [];
  const brackets: Line[] = [];
  const blocks: { indent: number; line: Line }[] = [];
  for (const [index, raw] of text.split("\n").entries()) {
    const visible = masked[index] ?? "";
    const isDirective = language.commentsMatter && raw.trim().startsWith("//");
    const code = isDirective ? raw.trim().replace(/^\/\/(?!\s?(go:|\+)build).*/, "//") : visible.trim();
    if (code === "") continue;
    const isQuoted = code.startsWith("\0");
    const indent = raw.length - raw.trimStart().length;
    const opensStatement = language.indents && brackets.length === 0 && !isQuoted;
    while (opensStatement && (blocks.at(-1)?.indent ?? -1) >= indent) blocks.pop();
    const parent =
      brackets[Math.min(brackets.length, maxDepth) - 1] ?? blocks[Math.min(blocks.length, maxDepth) - 1]?.line;
    const kept = isDirective ? raw : raw.slice(0, visible.trimEnd().length);
    const line: Line = { text: kept.trim().replace(/[,;]$/, ""), code, isQuoted, parent };
    lines.push(line);
    if (opensStatement) blocks.push({ indent, line });
    for (const [bracket] of visible.matchAll(/[()[\]{}]/g)) {
      if ("([{".includes(bracket)) brackets.push(line);
      else brackets.pop();
    }
  }
  return lines;
}

/** Keeps the length and the line breaks. */
function mask(found: string): string {
  const isComment = /^(#|\/[/*])/.test(found);
  return isComment ? found.replace(/[^\n]/g, " ") : found.charAt(0) + found.slice(1).replace(/[^\n]/g, "\0");
}

/** The lines that `opens` picks, each with all the lines inside it. */
export function blocksOf(lines: readonly Line[], opens: (line: Line, index: number) => boolean): Line[][] {
  const blockOf = new Map<Line | undefined, Line[]>();
  const blocks: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    const block = blockOf.get(line.parent) ?? (opens(line, index) ? [] : undefined);
    if (!block) continue;
    if (block.push(line) === 1) blocks.push(block);
    blockOf.set(line, block);
  }
  return blocks;
}
