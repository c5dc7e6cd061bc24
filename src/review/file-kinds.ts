import { testData, testFile } from "../repo/guard/rules.ts";
import { isLockfile } from "../workflow/risk.ts";
import { type DiffFile, linesOf } from "./diff.ts";

/** A longer line is data, and a model is shown only its start. */
export const LONG_LINE = 1_000;

const GENERATED_PATH =
  /(^|\/)(node_modules|vendor|dist|__generated__|__snapshots__)\/|\.(pb\.(go|cc|h)|generated\.\w+|g\.dart|snap)$|_pb2(_grpc)?\.pyi?$/;
const GENERATED_MARK = /@generated\b|generated\b.{0,200}\bdo not (edit|modify)/i;
const DOCS = /\.(md|markdown|rst|adoc)$|(^|\/)(licen[cs]e|readme|changelog|changes|history|notice|authors)(\.txt)?$/i;
const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|php|go|rs|java|kts?|scala|cs|fs|swift|mm?|[ch](c|pp|xx)?|exs?|erl|clj|hs|ml|lua|pl|r|jl|dart|zig|sol|(ba|z)?sh|ps1|sql)$/i;

export const isDocs = (path: string) => DOCS.test(path);
export const isTest = (path: string) => testFile.some((pattern) => pattern.test(path)) || testData.test(path);
export const isEnvironment = (path: string) => /(^|\/)\.env(?!.*\.(example|sample|template)$)(\.[^/]+)?$/.test(path);
export const isCode = (path: string) => CODE.test(path);

/** Why no model should be paid to read this file, if there is a reason. */
export function reasonToSkip(file: DiffFile): string | undefined {
  const { path, from, modes } = file;
  if (file.absent) return file.absent;
  if (file.hunks.length === 0) {
    if (modes) return `only its mode changed, from ${modes.join(" to ")}`;
    return from ? `renamed from ${from}, with no change` : "empty";
  }
  if (isLockfile(path)) return "lockfile";
  if (isEnvironment(path)) return "environment file";
  const lines = linesOf(file);
  if (lines.some(({ text }) => text.includes("\0"))) return "binary";
  const changed = lines.filter(({ sign }) => sign !== " ");
  const long = changed.filter(({ text }) => text.length > LONG_LINE).length;
  // One long line, such as an inline image, must not take the code around it out of the review.
  const packed = long > 0 && (changed.length === long || (file.status !== "modified" && changed.length < long * 10));
  if (/[.-]min\.(js|css|mjs)$|\.(js|css|mjs|cjs|ts)\.map$/.test(path) || (packed && !isDocs(path))) return "minified";
  // A change cannot excuse a file that people wrote by adding the mark to it.
  const top = lines.filter(({ line, oldLine }) => ((file.status === "added" ? line : oldLine) ?? 9) <= 5);
  const marked = top.some(({ sign, text }) => (sign !== "-" || file.status === "deleted") && GENERATED_MARK.test(text));
  return marked || GENERATED_PATH.test(path) ? "generated" : undefined;
}
