import { plural } from "../plural.ts";
import { type Block, stopsEverything } from "./lane.ts";
import type { Verdict } from "./results.ts";
import { isOverruled, isSameProblem, mergeRemarks, weight } from "./review-findings.ts";
import { openRemarks, type Panel } from "./review-panel.ts";
import type { Memory } from "./review-schemas.ts";

/** What a panel has come to, read from its state. Each of these also holds for one that was stopped half way. */

const MAX_RESOLVED = 30;

/** The lenses, and the arbiter, that have not done all their work. */
export function missingOf({ calls, arbiter }: Panel): { lens: string; reason: string }[] {
  const unfinished = [
    ...calls.filter(({ stage }) => stage !== "done"),
    ...(arbiter.stage === "waiting" ? [] : [{ ...arbiter, lens: "arbiter" }]),
  ];
  return [...new Set(unfinished.map(({ lens }) => lens))].map((lens) => ({
    lens,
    reason: unfinished.find((turn) => turn.lens === lens && turn.failure)?.failure?.message ?? "It did not finish.",
  }));
}

/** Why a panel that has no job left is not complete. */
export function panelBlock({ calls, arbiter }: Panel): Block | undefined {
  const named = [
    ...calls.map((call) => ({ ...call, name: `The ${call.lens} lens` })),
    { ...arbiter, name: "The arbiter" },
  ];
  const failed = named.flatMap(({ name, failure }) =>
    failure ? { cause: failure.cause, message: `${name} is missing: ${failure.message}` } : [],
  );
  return failed.find(stopsEverything) ?? failed[0];
}

export function memoryOf(panel: Panel): Memory {
  const open = openRemarks(panel);
  const kept = new Set(open);
  const unfinished = new Set(panel.calls.flatMap(({ stage, marks }) => (stage === "done" ? [] : marks)));
  const resolved = [...panel.remarks.filter((remark) => !kept.has(remark)), ...panel.resolved].filter(
    (remark) => weight(remark) >= 0 && !open.some((other) => isSameProblem(remark, other)),
  );
  const marks = new Set([...panel.seen, ...panel.calls.flatMap(({ marks }) => marks)]);
  return { seen: [...marks].filter((mark) => !unfinished.has(mark)), open, resolved: resolved.slice(0, MAX_RESOLVED) };
}

/** Every file of the diff. It counts as reviewed only if each lens that it was due has seen it. */
export function filesOf({ files, calls }: Panel) {
  const missing = files.map(() => new Set<string>());
  for (const call of calls) if (call.stage !== "done") for (const file of call.files) missing[file]?.add(call.lens);
  return files.map(({ skipped, note = "", ...file }, index) => {
    const lenses = [...(missing[index] ?? [])];
    const reason = skipped ?? (lenses.length > 0 ? `not seen by the ${lenses.join(", ")} lens` : undefined);
    return { ...file, reviewed: reason === undefined, reason: reason ?? note };
  });
}

/** A complete panel's word, in the form of an architect's review. Check `panelBlock` first. */
export function panelVerdict(panel: Panel): Verdict {
  const open = openRemarks(panel);
  const findings = mergeRemarks(open).map(({ path, quote, severity, message }) => ({ path, quote, severity, message }));
  const objects =
    findings.some(({ severity }) => severity === "high") ||
    panel.calls.some((call) => call.objects && open.some((said) => said.lens === call.lens && !isOverruled(said)));
  const lenses = [...new Set([...panel.calls.map(({ lens }) => lens), ...panel.checked])];
  const summary = `${plural(findings.length, "finding")} from the panel (${lenses.join(", ")}).`;
  return { summary, outcome: objects ? "revise" : "advance", findings, evidence: [], reopen: "implementation" };
}
