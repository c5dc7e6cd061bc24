import manifest from "../../package.json" with { type: "json" };
import type { ReviewView } from "./review-view.ts";

const LEVEL = { high: "error", medium: "warning", low: "note" };

/** SARIF 2.1.0, with a rule for each lens. Code scanning needs a line, so a finding that has none is put on line 1. */
export function reviewSarif({ findings, files, review, cost_usd }: ReviewView) {
  const located = (path: string, line?: number) => [
    {
      physicalLocation: {
        artifactLocation: { uri: path.split("/").map(encodeURIComponent).join("/") },
        region: line === undefined ? undefined : { startLine: line },
      },
    },
  ];
  // Square brackets would make links.
  const message = (text: string) => ({ text: text.replace(/[[\]]/g, "\\$&") });
  const rules = [...new Set([...review.lenses, ...findings.flatMap(({ lenses }) => lenses)])];
  const results = findings.map(({ path, line, severity, lenses, ...finding }) => ({
    ruleId: lenses[0],
    level: LEVEL[severity],
    message: message(line ? finding.message : `On no one line${path ? " of this file" : ""}: ${finding.message}`),
    locations: located(path || (files[0]?.path ?? "."), line ?? 1),
  }));
  const toolExecutionNotifications = [
    ...review.missing.map(({ lens, reason }) => ({ level: "error", message: message(`Missing: ${lens}. ${reason}`) })),
    ...review.notes.map((note) => ({ level: "warning", message: message(note) })),
    ...files.flatMap(({ path, reviewed, reason }) =>
      reviewed ? [] : { level: "note", message: message(`Not reviewed: ${reason}`), locations: located(path) },
    ),
  ];
  const driver = {
    name: "Tightship",
    version: manifest.version,
    rules: rules.map((id) => ({ id, shortDescription: { text: `The ${id} lens` } })),
  };
  const invocations = [{ executionSuccessful: review.missing.length === 0, toolExecutionNotifications }];
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, invocations, results, properties: { cost_usd } }],
  };
}
