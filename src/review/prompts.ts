import { bullets, clip, fenced, paragraphs, section } from "../context/markdown.ts";
import type { Remark } from "../workflow/review-schemas.ts";
import { changeOf, type DiffFile, linesOf } from "./diff.ts";
import type { Lens } from "./lenses.ts";
import { fileHeader, hunkText, type Slice } from "./slices.ts";

const MAX_LISTED = 80;
const MAX_OUTLINE = 8_000;
const LINES_AROUND = 12;
const DECLARATION = /^\s*(export|module\.exports|(async )?(def|function)|class|func|pub|public|interface)\b|["']--\w/;

export function systemPrompt(role: string, conventions: string): string {
  return paragraphs(role, section("The repository's own instructions", conventions));
}

function fileLine(file: DiffFile): string {
  const { added, deleted } = changeOf(file);
  return `${fileHeader(file).slice("File: ".length, -1)} +${added} -${deleted}`;
}

/** What sibling lenses have in common. */
export function slicePrompt(slice: Slice, all: readonly DiffFile[], purpose: string): string {
  const shown = new Set(slice.files);
  const others = all.filter((file) => !shown.has(file));
  const more = others.length > MAX_LISTED ? [`and ${others.length - MAX_LISTED} more`] : [];
  return paragraphs(
    section("What the change is for", purpose),
    slice.text && section("The change", fenced(slice.text, "diff")),
    section(
      slice.text ? "Also changed, and not shown here" : "The changed files",
      bullets([...others.slice(0, MAX_LISTED).map(fileLine), ...more]),
    ),
  );
}

/**
 * The declarations that the files add and remove, which is what a description or a manual speaks of.
 * A file that is `fresh` to the lens also shows its first changed lines.
 */
export function outlineOf(files: readonly DiffFile[], fresh: ReadonlySet<DiffFile>): string {
  const outlines = files.map((file) => {
    const lines = file.hunks.flatMap(({ heading, lines }) => [
      ...(heading ? [`in ${heading}`] : []),
      ...lines.flatMap(({ sign, text }) => (sign !== " " && DECLARATION.test(text) ? sign + text.trim() : [])),
    ]);
    const first = fresh.has(file) ? linesOf(file).filter(({ sign, text }) => sign !== " " && text.trim()) : [];
    lines.push(...first.slice(0, 6).map(({ sign, text }) => sign + text.trim()));
    const shown = [...new Set(lines)].slice(0, 12).map((line) => `${line.slice(0, 120)}\n`);
    return shown.length > 0 ? fileHeader(file) + shown.join("") : "";
  });
  const outline = clip(outlines.join(""), MAX_OUTLINE);
  return outline && section("Outline of the changed code", fenced(outline));
}

export function lensPrompt(lens: Lens, earlier: readonly Remark[]): string {
  const lines = earlier.map(({ severity, path, quote, message }) => `${severity}, ${path} at \`${quote}\`: ${message}`);
  return paragraphs(
    lens.persona,
    lines.length > 0 &&
      section(
        "Your findings on an earlier version",
        "Report again each one that still holds or that you cannot check. One that you leave out is marked as resolved.",
        bullets(lines),
      ),
  );
}

export function disputeText(number: number, remarks: readonly Remark[], file: DiffFile | undefined): string {
  const { path, quote, line, oldLine } = remarks[0] ?? {};
  const around = (file?.hunks ?? []).flatMap((hunk) => {
    const at = hunk.lines.findIndex((entry) => (line ? entry.line === line : oldLine && entry.oldLine === oldLine));
    return at < 0 ? [] : { ...hunk, lines: hunk.lines.slice(Math.max(at - LINES_AROUND, 0), at + LINES_AROUND + 1) };
  });
  const code = around.length > 0 ? around : (file?.hunks ?? []);
  return section(
    `${number}. ${path || "The change as a whole"}`,
    quote && `At: ${quote}`,
    bullets(remarks.map(({ lens, severity, message }) => `${lens}, ${severity}: ${message}`)),
    code.length > 0 && fenced(clip(code.map(hunkText).join(""), 4_000), "diff"),
  );
}
