import { withOptions } from "../config/with-options.ts";
import { describeEstimate, haltIfOverCap } from "../cost/estimate-halt.ts";
import type { LensOutline, Outline } from "../cost/estimate-outline.ts";
import { findRepository } from "../repo/checkout.ts";
import { openClone } from "../repo/clone.ts";
import { readChange } from "../review/change.ts";
import { findCommit } from "../review/git-change.ts";
import { LENS_TOOLS } from "../review/lenses.ts";
import { planPanel } from "../review/plan.ts";
import { maskSecrets } from "../review/secrets.ts";
import { openShelf } from "../store/review-shelf.ts";
import { titleOf } from "../workflow/request.ts";
import type { Review } from "../workflow/review.ts";
import { NO_MEMORY } from "../workflow/review-findings.ts";
import { newPanel } from "../workflow/review-panel.ts";
import type { LensCall } from "../workflow/review-plan.ts";
import { estimateFor } from "./estimate.ts";
import type { Handler } from "./handlers.ts";
import { newId } from "./ids.ts";
import { lineupOf } from "./lineup.ts";
import { recallReview } from "./review-memory.ts";
import { settingsFor } from "./settings.ts";
import { findTarget } from "./target.ts";
import { agreeTerms, termsWithoutModels } from "./terms.ts";

/** The diff is read, masked and priced here, so bad input and a cap that is too low leave no work behind. */
export const startReview: Handler<"review"> = async ({ runtime, scheduler }, command, commandEnv) => {
  const { source, options, cwd = runtime.workspace.root } = command;
  const { store, workspace } = runtime;
  const pull = source.type === "pull" ? source : undefined;
  const baseConfig = pull?.base.config;
  const settings = await settingsFor(runtime, { baseConfig }, commandEnv);
  const { env } = settings;
  const repository =
    (await findRepository(cwd, env)) ??
    (source.type === "git" ? (await findTarget(workspace, cwd, env)).target.repository : cwd);
  const id = newId(store, "v");
  const checkout = { repository, workspace, env };
  const { title, subject, code, ...change } = await readChange(source, checkout, id);

  const agree = change.files.length > 0 ? agreeTerms : termsWithoutModels;
  const { terms, notes } = await agree({ settings, scope: "review", options });
  const config = withOptions(settings.config, options);
  const { plan, texts } = await planPanel({
    ...{ ...change, shelf: id, intent: "", hasTree: code !== undefined, lineup: lineupOf(terms, config) },
    memory: command.fresh ? NO_MEMORY : recallReview(store, subject, { head: pull?.pull.head, memory: pull?.memory }),
  });
  const estimate = plan.calls.length > 0 && estimateFor(store, terms, config, outlineOf(plan.calls));
  if (estimate) haltIfOverCap(estimate);

  const reads = code && plan.calls.some((call) => call.reads);
  if (reads && (await findCommit(checkout, code.head))) {
    await (await openClone({ repository, stateDir: workspace.stateDir, env })).fetch(code.head, id);
  }
  const review: Review = {
    ...{ ...terms, kind: "review", id, subject, baseConfig, pull: pull?.pull, detected: [], byProducts: [] },
    title: titleOf(await maskSecrets(`Review of ${title}`)),
    target: { repository, subfolder: "", base: code?.base ?? "", baseBranch: undefined, earlier: [] },
    place: reads ? { slot: 0, base: code.base, tree: code.head } : undefined,
    panel: newPanel({ ...plan, notes: [...(pull?.notes ?? []), ...plan.notes] }),
    report: { floor: config.review.min_severity, ceiling: config.review.max_findings, failOn: command.failOn },
  };
  if (plan.calls.length > 0 || plan.memory.open.length > 0) await openShelf(store, id).shelve(JSON.stringify(texts));
  scheduler.start(review, commandEnv);
  return { work: id, notes: estimate ? [...notes, `Estimate: ${describeEstimate(estimate)}.`] : [] };
};

/** Lenses that see the same slices as the first are priced as its siblings, and any other call by itself. */
function outlineOf(calls: readonly LensCall[]): Outline {
  const callsOf = (lens: string | undefined) => calls.filter((call) => call.lens === lens);
  const slicesOf = (lens: string) =>
    callsOf(lens)
      .map(({ slice }) => slice)
      .join();
  const lead = callsOf(calls[0]?.lens);
  const lenses = calls.flatMap((call): LensOutline[] => {
    const lens = { name: call.lens, class: call.class, tools: call.reads ? LENS_TOOLS : [] };
    if (slicesOf(call.lens) !== lead.map(({ slice }) => slice).join()) return [{ ...lens, inputTokens: call.tokens }];
    return call.slice === lead[0]?.slice ? [lens] : [];
  });
  return { kind: "review", parts: lead.length, diffTokens: lead.reduce((sum, { tokens }) => sum + tokens, 0), lenses };
}
