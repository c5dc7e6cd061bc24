import { join } from "node:path";
import type { AgentHost } from "../agents/agent.ts";
import { answersSection, openPointsSection, todoSection } from "../context/brief-sections.ts";
import { paragraphs } from "../context/markdown.ts";
import { openSparseTree, type Readable } from "../repo/review-tree.ts";
import { openWorktree } from "../repo/worktree.ts";
import { anchor } from "../review/anchor.ts";
import type { DiffFile } from "../review/diff.ts";
import { LENS_TOOLS } from "../review/lenses.ts";
import { parseDiff } from "../review/parse-diff.ts";
import { planPanel } from "../review/plan.ts";
import { disputeText } from "../review/prompts.ts";
import { maskEach } from "../review/secrets.ts";
import type { Place } from "../workflow/job.ts";
import type { Finding, RoleReport } from "../workflow/results.ts";
import { NO_MEMORY } from "../workflow/review-findings.ts";
import type { PanelResult, PanelSpec } from "../workflow/review-plan.ts";
import { arbiterSchema, lensSchema, type Remark, type Ruling } from "../workflow/review-schemas.ts";
import { EFFORTS } from "../workflow/vocabulary.ts";
import { acceptor } from "./accept.ts";
import { readConventions } from "./material.ts";
import { runAgent, scratchOf } from "./run-agent.ts";
import { type Desk, openSite } from "./site.ts";

type SpecOf<Type> = Extract<PanelSpec, { type: Type }>;

const OUTPUT_TOKENS = 4_000;
const MAX_TEXT = 1_500;

export function runPanelJob(desk: Desk, spec: PanelSpec): Promise<PanelResult> {
  return spec.type === "panel"
    ? runPlanning(desk, spec)
    : spec.type === "lens"
      ? runLens(desk, spec)
      : runArbiter(desk, spec);
}

/** The team's own change is read afresh each time, since a fix in one file may settle a finding in another. */
async function runPlanning(desk: Desk, { place, brief, lenses }: SpecOf<"panel">): Promise<PanelResult> {
  const site = await openSite(desk);
  const { clone, host, order } = site;
  const [diff, repository, conventions] = await Promise.all([
    clone.diff(place.base, place.tree),
    clone.listFiles(place.base),
    readConventions(site),
  ]);
  const { plan, texts } = await planPanel({
    ...{ shelf: order.job.id, files: parseDiff(diff), repository, conventions, only: lenses },
    intent: paragraphs(brief.task, todoSection(brief), answersSection(brief.history), openPointsSection(brief)),
    description: "",
    lensFiles: await host.files.lenses(),
    hasTree: true,
    memory: NO_MEMORY,
    lineup: { ...order.work.lineup, config: host.config },
  });
  await host.files.shelve(JSON.stringify(texts));
  return { type: "panel", plan };
}

async function runLens(desk: Desk, { shelf, index, call, hasSibling, place }: SpecOf<"lens">): Promise<PanelResult> {
  const [system = "", shared = "", own = ""] = await Promise.all(
    ["system/panel", `slice/${call.slice}`, `lens/${index}`].map((name) => shelved<string>(desk, shelf, name)),
  );
  const { worktree, sparse } = place ? await codeAt(desk, place) : {};
  const task = { ...taskFor(desk, { system, shared, own, hasSibling }), tools: place ? LENS_TOOLS : [] };
  const { findings, ...report } = await runAgent(desk, worktree, { ...task, ...acceptor(lensSchema) }, sparse);
  const cleaned = await clean(desk, shelf, report, findings);
  return {
    type: "lens",
    report: cleaned.report,
    remarks: cleaned.findings.map((said) => ({ ...said, lens: call.lens })),
  };
}

/** Only our own tools can do without a checkout. Any other agent reads the disk. */
async function codeAt(
  desk: Desk,
  { slot, base, tree }: Place,
): Promise<Partial<Pick<AgentHost, "worktree" | "sparse">>> {
  const { clone, host, order } = await openSite(desk);
  const model = order.agent?.model;
  if (model?.backend === "api" && !host.agentFor?.(model)) {
    const folder = join(scratchOf(host.workspace, order.work.id), `tree-${slot}`);
    let opened: Promise<Readable> | undefined;
    return { sparse: () => (opened ??= openSparseTree(clone, tree, folder)) };
  }
  // Nothing of `sandbox.copy` is put there: a stranger's change could ask a lens to quote it.
  const name = `${order.work.id}-${slot}`;
  return { worktree: await openWorktree({ clone, name, base, tree, byProducts: [], copy: [] }) };
}

async function runArbiter(desk: Desk, { shelf, disputes }: SpecOf<"arbiter">): Promise<PanelResult> {
  const system = (await shelved<string>(desk, shelf, "system/arbiter")) ?? "";
  const cases = await Promise.all(
    disputes.map(async (remarks, index) =>
      disputeText(index + 1, remarks, await fileAt(desk, shelf, remarks[0]?.path)),
    ),
  );
  const { findings, ...report } = await runAgent(desk, undefined, {
    ...taskFor(desk, { system, shared: "", own: paragraphs(...cases), hasSibling: false }),
    tools: [],
    ...acceptor(arbiterSchema),
  });
  const cleaned = await clean(desk, shelf, report, findings);
  const rulings = disputes.map((remarks, index): Ruling | null => {
    const isAbout = ({ number, path, line, quote }: (typeof cleaned.findings)[number]) =>
      number === undefined
        ? remarks.some((said: Remark) => said.path === path && (line ? said.line === line : said.quote === quote))
        : number === index + 1 && (path === "" || path === remarks[0]?.path);
    const ruled = cleaned.findings.find(isAbout);
    return ruled ? { severity: ruled.dismiss ? "dismissed" : ruled.severity, reason: ruled.message } : null;
  });
  return { type: "arbiter", report: cleaned.report, rulings };
}

/** Above low effort, reasoning would use up a short output limit. */
function taskFor({ order }: Desk, prompt: { system: string; shared: string; own: string; hasSibling: boolean }) {
  const brief = EFFORTS.indexOf(order.agent?.model.effort ?? "none") <= EFFORTS.indexOf("low");
  return {
    prompt: { ...prompt, scope: "" },
    access: "read" as const,
    maxOutputTokens: brief ? OUTPUT_TOKENS : undefined,
  };
}

async function shelved<Text>({ host }: Desk, shelf: string, name: string): Promise<Text | undefined> {
  return ((await host.files.shelved(`${shelf}/${name}`)) ?? undefined) as Text | undefined;
}

async function fileAt(desk: Desk, shelf: string, path = ""): Promise<DiffFile | undefined> {
  const tidy = path.replaceAll("\\", "/").replace(/^([ab]|\.)?\//, "");
  return (await shelved<DiffFile>(desk, shelf, `file/${path}`)) ?? shelved<DiffFile>(desk, shelf, `file/${tidy}`);
}

/** Masks what the model wrote, since it may have read any file, and gives each finding its line. */
async function clean<Said extends Finding>(desk: Desk, shelf: string, report: RoleReport, said: readonly Said[]) {
  const masked = await maskEach([
    report.summary,
    ...said.flatMap(({ path, quote, message }) => [path, quote, message]),
  ]);
  const [summary = "", ...texts] = masked.map((text) => Buffer.from(text.slice(0, MAX_TEXT)).toString());
  const files = new Map<string, DiffFile | undefined>();
  for (const path of new Set(texts.filter((_, index) => index % 3 === 0)))
    files.set(path, await fileAt(desk, shelf, path));
  const findings = said.map((finding, index) => {
    const [path = "", quote = "", message = ""] = texts.slice(index * 3, index * 3 + 3);
    const file = files.get(path);
    return { ...finding, path: file?.path ?? path, quote, message, ...anchor(file, quote) };
  });
  return { report: { ...report, summary }, findings };
}
