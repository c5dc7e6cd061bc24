import type { Config } from "../config/schema.ts";
import { clip, paragraphs } from "../context/markdown.ts";
import { chooseModel, type Lineup } from "../cost/choose-model.ts";
import { contextWindow } from "../cost/prices.ts";
import { UsageError } from "../errors.ts";
import { arbiter, panel } from "../roles/lenses/prompts.ts";
import { CODE_LENSES } from "../workflow/review-findings.ts";
import type { PanelPlan, PlannedFile } from "../workflow/review-plan.ts";
import type { Memory, Remark } from "../workflow/review-schemas.ts";
import { anchor } from "./anchor.ts";
import { checkChangelog } from "./code-lenses/changelog.ts";
import { checkDependencies } from "./code-lenses/dependencies.ts";
import { maskDiff } from "./code-lenses/secrets.ts";
import { changeOf, type DiffFile, linesOf } from "./diff.ts";
import { isEnvironment, LONG_LINE, reasonToSkip } from "./file-kinds.ts";
import { matcherOf } from "./globs.ts";
import { type LensFile, withLensFiles } from "./lens-files.ts";
import { builtInLenses, type Lens } from "./lenses.ts";
import { planCalls } from "./plan-calls.ts";
import { systemPrompt } from "./prompts.ts";
import { maskEach } from "./secrets.ts";

export interface PanelInput {
  /** The name under which the texts are shelved. */
  shelf: string;
  /** Their secrets are masked in place. */
  files: DiffFile[];
  /** The author's account of the change, which the description lens checks. */
  description: string;
  /** What the change was asked to do, which every lens is told. */
  intent: string;
  conventions: string;
  /** Every path in the repository, as far as it is known. */
  repository: readonly string[];
  lensFiles: readonly LensFile[];
  /** The lenses to run, if not all. */
  only?: readonly string[];
  /** Whether the changed tree is at hand for lenses to read. */
  hasTree: boolean;
  memory: Memory;
  lineup: Lineup;
}

/** Larger slices cost less, since each has every lens's output to pay for, but models read long prompts less well. */
const MAX_SLICE_TOKENS = 80_000;
const BYTES_PER_TOKEN = 3;
const MAX_DESCRIPTION = 6_000;

/** Everything that is done before a model is called. `texts` go on the work's shelf, with no secret in them. */
export async function planPanel(input: PanelInput): Promise<{ plan: PanelPlan; texts: Record<string, unknown> }> {
  const { shelf, files, memory, lineup, repository } = input;
  const settings = lineup.config.review;
  const { lenses, runs } = chooseLenses(input, settings);
  const secrets = await maskDiff(files);
  const [whole = "", intent = "", conventions = ""] = await maskEach([
    input.description,
    input.intent,
    input.conventions,
  ]);
  const description = clip(whole, MAX_DESCRIPTION);
  const skips = skipsOf(files, lenses, settings);
  const read = files.filter((file) => !skips.get(file));

  const checks = Object.entries({
    secrets: files.length > 0 ? secrets.remarks : undefined,
    changelog: checkChangelog({ files, read }, repository),
    dependencies: checkDependencies(files, repository, settings.allowed_dependencies),
  }).filter(([name, remarks]) => remarks && runs(name));
  const { earlier, gone } = carryOver(
    memory.open.filter(({ lens }) => runs(lens)),
    files,
    lenses,
  );

  const system = systemPrompt(panel, conventions);
  const purpose = paragraphs(intent, description);
  const modelOf = (lens: Lens) => chooseModel(lineup, { seat: "lens", class: lens.class });
  const windows = lenses.flatMap((lens) => modelOf(lens) ?? []).map((model) => contextWindow(model, lineup.config));
  const room = (Math.min(...windows) / 2) * BYTES_PER_TOKEN - Buffer.byteLength(system + purpose);
  const mayRead = lineup.stance !== "frugal" && input.hasTree;
  // The files themselves are not masked.
  const hasSecret = secrets.masked || files.some(({ path, status }) => status !== "deleted" && isEnvironment(path));
  const { calls, slices, seen } = planCalls({
    ...{ files, read, lenses, purpose, description, earlier, seen: new Set(memory.seen) },
    contextOf: (lens) => JSON.stringify([modelOf(lens), system]),
    sliceBytes: Math.max(Math.min(room, MAX_SLICE_TOKENS * BYTES_PER_TOKEN), 4 * LONG_LINE),
    reads: mayRead && !hasSecret,
  });

  const asked = new Set(calls.flatMap(({ call }) => call.files));
  const plan: PanelPlan = {
    shelf,
    files: files.map((file, index) => plannedFile(file, skips.get(file), asked.has(index))),
    calls: calls.map(({ call }) => call),
    checked: checks.map(([name]) => name),
    memory: {
      seen,
      open: [...earlier, ...checks.flatMap(([, remarks = []]) => remarks)],
      resolved: [...gone, ...memory.resolved],
    },
    notes:
      mayRead && hasSecret
        ? ["The diff holds a secret or an environment file, so lenses saw only the masked diff, and read no files."]
        : [],
  };
  const texts = [
    ["system/panel", system],
    ["system/arbiter", systemPrompt(arbiter, conventions)],
    ...slices.map((text, index) => [`slice/${index}`, text]),
    ...calls.map(({ own }, index) => [`lens/${index}`, own]),
    ...read.map((file) => [`file/${file.path}`, file]),
  ];
  return { plan, texts: Object.fromEntries(texts.map(([name, text]) => [`${shelf}/${name}`, text])) };
}

function chooseLenses({ lineup, lensFiles, only }: PanelInput, settings: Config["review"]) {
  const all = withLensFiles(builtInLenses(lineup.stance), lensFiles);
  const names = [...all.map(({ name }) => name), ...CODE_LENSES];
  const skipped = settings.skip_lenses.map((name) => name.toLowerCase());
  const unknown = skipped.find((name) => !names.includes(name));
  if (unknown) throw new UsageError(`review.skip_lenses names ${unknown}, and the lenses are ${names.join(", ")}.`);
  const runs = (name: string) => (only ? only.includes(name) : names.includes(name) && !skipped.includes(name));
  return { lenses: all.filter(({ name }) => runs(name)), runs };
}

function skipsOf(files: readonly DiffFile[], lenses: readonly Lens[], settings: Config["review"]) {
  const isIgnored = matcherOf(settings.ignore);
  const isSeen = (path: string) => lenses.some((lens) => lens.sees(path) && (lens.needs?.(path) ?? true));
  const reasonOf = (file: DiffFile) =>
    isIgnored(file.path)
      ? "matches review.ignore"
      : (reasonToSkip(file) ?? (isSeen(file.path) ? undefined : "no lens covers it"));
  return new Map(files.map((file) => [file, reasonOf(file)]));
}

/** Code lenses always run afresh. A model's remark stays, on its present line, unless its file has left the diff. */
function carryOver(remarks: readonly Remark[], files: readonly DiffFile[], lenses: readonly Lens[]) {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const stays = ({ lens, path, line, oldLine }: Remark) =>
    lenses.some(({ name }) => name === lens) && (byPath.has(path) || (files.length > 0 && !line && !oldLine));
  const earlier = remarks.filter(stays).map(
    ({ line: _, oldLine: __, ...remark }): Remark => ({
      ...remark,
      ...anchor(byPath.get(remark.path), remark.quote),
    }),
  );
  return { earlier, gone: remarks.filter((remark) => !stays(remark)) };
}

function plannedFile(file: DiffFile, skipped: string | undefined, asked: boolean): PlannedFile {
  if (skipped) return { ...changeOf(file), skipped };
  if (!asked) return { ...changeOf(file), note: "unchanged since the last review" };
  const cut = linesOf(file).some(({ sign, text }) => sign !== " " && text.length > LONG_LINE);
  return { ...changeOf(file), ...(cut && { note: `with lines cut at ${LONG_LINE} characters` }) };
}
