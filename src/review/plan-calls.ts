import { createHash } from "node:crypto";
import { paragraphs } from "../context/markdown.ts";
import { weight } from "../workflow/review-findings.ts";
import type { LensCall } from "../workflow/review-plan.ts";
import type { Remark } from "../workflow/review-schemas.ts";
import { type DiffFile, linesOf } from "./diff.ts";
import type { Lens } from "./lenses.ts";
import { lensPrompt, outlineOf, slicePrompt } from "./prompts.ts";
import { fileHeader, type Slice, sliceDiff } from "./slices.ts";

export interface CallOptions {
  files: readonly DiffFile[];
  /** The files that a model may be shown. */
  read: readonly DiffFile[];
  lenses: readonly Lens[];
  purpose: string;
  /** The author's own account of the change. */
  description: string;
  earlier: readonly Remark[];
  seen: ReadonlySet<string>;
  /** Whatever else makes an earlier look at a file worthless when it changes, such as the model. */
  contextOf(lens: Lens): string;
  sliceBytes: number;
  reads: boolean;
}

const digest = (...parts: string[]) => createHash("sha256").update(parts.join("\0")).digest("base64url").slice(0, 12);

/** Gives each lens the files that it has not seen as they now are. `seen` is what needs no call. */
export function planCalls(options: CallOptions) {
  const { files, read, earlier } = options;
  const positions = new Map(files.map((file, index) => [file, index]));
  // Line numbers are left out, so that a rebase costs nothing.
  const contentOf = (file: DiffFile) => linesOf(file).map(({ sign, text }) => sign + text);
  const contents = new Map(read.map((file) => [file, digest(fileHeader(file), contentOf(file).join("\n"))]));
  const sliced = new Map<string, Slice[]>();
  const shared = new Map<string, number>();
  const seen: string[] = [];

  const calls = options.lenses.flatMap((lens) => {
    const context = digest(lens.name, lens.persona, options.contextOf(lens));
    const markOf = (file: DiffFile) => digest(context, contents.get(file) ?? "");
    const own = read.filter(({ path }) => lens.sees(path));
    const due = own.filter((file) => !options.seen.has(markOf(file)));
    const key = due.map((file) => positions.get(file)).join();
    const packed = sliced.getOrInsertComputed(key, () => sliceDiff(due, options.sliceBytes));
    const slices = packed.filter((slice) => !lens.needs || slice.files.some(({ path }) => lens.needs?.(path)));

    const ownPaths = new Set(own.map(({ path }) => path));
    const outlined = lens.outlines ? read.filter(({ path }) => !ownPaths.has(path)) : [];
    const fresh = new Set(outlined.filter((file) => !options.seen.has(markOf(file))));
    const described =
      lens.outlines && options.description && read.length > 0 ? [digest(context, options.description)] : [];
    if (slices.length === 0 && described.some((mark) => fresh.size > 0 || !options.seen.has(mark))) {
      slices.push({ files: [], text: "" });
    }
    const asked = new Set([...slices.flatMap((slice) => slice.files), ...fresh]);
    for (const file of [...own, ...outlined]) if (!asked.has(file)) seen.push(markOf(file));
    if (slices.length === 0) seen.push(...described);
    const outline = outlineOf(outlined, fresh);

    return slices.map((slice, part) => {
      const paths = new Set(slice.files.map(({ path }) => path));
      const settles = slice.files.some(({ path }) => lens.settledBy?.(path));
      const isAsked = ({ lens: name, path }: Remark) =>
        name === lens.name && (settles || paths.has(path) || (part === 0 && !ownPaths.has(path)));
      const text = paragraphs(slicePrompt(slice, files, options.purpose), outline);
      const call: LensCall = {
        lens: lens.name,
        class: lens.class,
        slice: shared.getOrInsert(text, shared.size),
        tokens: Math.ceil(Buffer.byteLength(text) / 4),
        reads: options.reads && !lens.outlines,
        files: slice.files.map((file) => positions.get(file) ?? 0),
        marks: [...slice.files.map(markOf), ...(part === 0 ? [...described, ...[...fresh].map(markOf)] : [])],
        rechecks: earlier.flatMap((remark, position) => (isAsked(remark) ? position : [])),
      };
      return {
        call,
        own: lensPrompt(
          lens,
          earlier.filter((remark) => isAsked(remark) && weight(remark) >= 0),
        ),
      };
    });
  });
  // Siblings run together, while their prefix is in the cache.
  return { calls: calls.sort((a, b) => a.call.slice - b.call.slice), slices: [...shared.keys()], seen };
}
