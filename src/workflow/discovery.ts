import { plural } from "../plural.ts";
import { fingerprintOf } from "./backlog-item.ts";
import { expectResult } from "./job.ts";
import { hear, newLane } from "./lane.ts";
import type { PlannedTodo } from "./results.ts";
import { applyToSolo, type Survey, soloJobs, soloStanding, surveyJob, takeBaseline } from "./solo.ts";
import type { Machine, Target, Terms } from "./work.ts";

/** baseline -> sourcer -> planner: turns what code has found wrong into backlog items. */
export interface Discovery extends Survey {
  kind: "discovery";
  findings: string[];
  /** The titles of the backlog's items, which are not to be proposed again. */
  known: string[];
  candidates?: string[];
  /** What the planner made of the candidates. */
  todos?: PlannedTodo[];
  /** Whether its items wait for a person. */
  needsApproval: boolean;
}

export function newDiscovery(
  start: Terms & { id: string; target: Target } & Pick<Discovery, "findings" | "known" | "needsApproval">,
): Discovery {
  const title = `Look into ${plural(start.findings.length, "finding")}`;
  return { ...start, kind: "discovery", title, lane: newLane(), detected: [], byProducts: [] };
}

function jobsOf(discovery: Discovery) {
  const { findings, known, candidates, todos, lane } = discovery;
  if (todos) return [];
  const list = (heading: string, lines: string[]) =>
    lines.length > 0 ? `${heading}:\n${lines.map((line) => `- ${line}`).join("\n")}\n\n` : "";
  const task = candidates
    ? list(
        "Check each of these candidates against the code, and plan an independent todo for each one that is real and worth doing",
        candidates,
      )
    : list("Findings", findings) + list("Already in the backlog", known);
  const spec = surveyJob(discovery, (place) => {
    const brief = { task, history: lane.history, purpose: candidates ? undefined : ("discovery" as const) };
    return {
      type: "step",
      step: candidates ? "planner_draft" : "sourcer",
      place,
      brief,
      risk: "medium",
      failedAttempts: 0,
    };
  });
  return soloJobs(discovery, spec);
}

export const discoveryMachine: Machine<Discovery> = {
  cap: "request",

  apply(discovery, event) {
    const result = applyToSolo(discovery, event, jobsOf(discovery));
    if (result?.type === "baseline") takeBaseline(discovery, result);
    else if (result?.type === "plan") {
      if (!hear(discovery.lane, "planner_draft", result.report)) discovery.todos = result.report.todos;
    } else if (result) {
      const { report } = expectResult(result, "sourcing");
      if (hear(discovery.lane, "sourcer", report)) return;
      const seen = new Set(discovery.known.map((title) => fingerprintOf(title)));
      discovery.candidates = report.requirements.filter(
        (text) => !seen.has(fingerprintOf(text)) && seen.add(fingerprintOf(text)),
      );
      if (discovery.candidates.length === 0) discovery.todos = [];
    }
  },

  jobs: jobsOf,
  isWaiting: (discovery) => discovery.lane.blocked !== undefined,
  standing: (discovery) =>
    soloStanding(
      discovery,
      discovery.todos &&
        (discovery.todos.length > 0
          ? `For the backlog: ${discovery.todos.map((todo) => todo.title).join("; ")}`
          : "Nothing needs doing."),
    ),
};
