import { NO_MEMORY } from "../../src/workflow/review-findings.ts";
import { LEVELS } from "../../src/workflow/vocabulary.ts";

/** A plan of calls by `lenses`, on one slice of one file unless they say otherwise. */
export function planOf(lenses, more = {}) {
  const call = { slice: 0, tokens: 10, reads: true, files: [0], marks: [], rechecks: [] };
  const calls = lenses.map((lens) => ({ ...call, ...(typeof lens === "string" ? { lens } : lens) }));
  const files = [{ path: "a.js", status: "modified", added: 1, deleted: 0 }];
  return { shelf: "shelf", files, calls, checked: [], memory: NO_MEMORY, notes: [], ...more };
}

/** A random result of a panel's job. `facts` keeps, apart from the reducer, what was said of that tree. */
export function panelResult({ random }, spec, bad, facts) {
  if (spec.type === "panel") {
    const lenses = Array.from({ length: random.int(1, 8) }, (_, index) => `lens${index}`);
    facts.panel = { unanswered: new Set(lenses), serious: new Set() };
    return { type: "panel", plan: planOf(lenses) };
  }
  const report = { summary: "All is well.", outcome: random.chance(0.3) && bad() ? "block" : "advance" };
  if (spec.type === "arbiter") {
    const rulings = spec.disputes.map(([{ line }]) => {
      const severity = random.pick([...LEVELS, "dismissed", undefined]);
      if (severity === "high") facts.panel.serious.add(line);
      else if (severity) facts.panel.serious.delete(line);
      return severity ? { severity, reason: "Because." } : null;
    });
    return { type: "arbiter", report, rulings };
  }
  if (report.outcome === "block") return { type: "lens", report, remarks: [] };
  const { lens } = spec.call;
  const remark = {
    lens,
    path: "a.js",
    quote: "a",
    line: spec.index + 1,
    severity: random.pick(LEVELS),
    message: "Bad.",
  };
  const remarks = bad() ? [remark] : [];
  facts.panel.unanswered.delete(lens);
  if (remarks[0]?.severity === "high") facts.panel.serious.add(remark.line);
  return { type: "lens", report, remarks };
}

export function panelPassed(panel) {
  return panel !== undefined && panel.unanswered.size === 0 && panel.serious.size === 0;
}
