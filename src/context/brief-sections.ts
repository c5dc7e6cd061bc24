import type { Config } from "../config/schema.ts";
import type { GateRun, GuardedChange } from "../workflow/evidence.ts";
import type { Brief, Setback } from "../workflow/job.ts";
import type { Report } from "../workflow/lane.ts";
import type { Finding, PlannedTodo } from "../workflow/results.ts";
import { describeRun } from "../workflow/setback.ts";
import { eventWindow } from "./event-window.ts";
import { bullets, clip, fenced, numbered, paragraphs, section } from "./markdown.ts";

const PASSING_OUTPUT = 900;
const OLD_REPORT = 1_200;

/** The newest report of each of these is a decision to build on, so it is never clipped or left out. */
const ADVICE: Report["from"][] = ["research_initial", "designer_advisory", "architect_advisory", "architect_guidance"];

function todoText(todo: PlannedTodo): string {
  return paragraphs(
    `Acceptance criteria:\n${numbered(todo.acceptance_criteria)}`,
    todo.files.length > 0 && `Planned files: ${todo.files.join(", ")}`,
    todo.notes && `Planner's notes: ${todo.notes}`,
  );
}

export function todoSection({ todo, plan = [] }: Brief): string {
  if (!todo)
    return section(
      "The draft plan",
      ...plan.map((item, index) => `### ${index + 1}. ${item.title}\n${todoText(item)}`),
    );
  const others = plan.filter((_, index) => index + 1 !== todo.number).map((item) => item.title);
  return section(
    `The todo: ${todo.title}`,
    todoText(todo),
    others.length > 0 && `Left to other todos:\n${bullets(others)}`,
  );
}

export function runText(run: GateRun): string {
  const outputs = run.results
    .filter((result) => result.output.trim() !== "")
    .map((result) => {
      const quiet = result.status === "passed" && !result.flaky;
      return fenced(`$ ${result.command}\n${quiet ? clip(result.output, PASSING_OUTPUT) : result.output}`);
    });
  return paragraphs(describeRun(run), ...outputs);
}

export function guardedText(changes: readonly GuardedChange[]): string {
  return paragraphs(...changes.map((change) => `${change.path}: ${change.reason}\n${fenced(change.hunks, "diff")}`));
}

export function setbackSection(setback: Setback | undefined): string {
  return setback ? section("Why this is back with you", setbackText(setback)) : "";
}

function setbackText(setback: Setback): string {
  switch (setback.cause) {
    case "red_gate":
      return runText(setback.run);
    case "red_merge":
      return `Other todos have landed, and your files now hold their changes too. Together they fail; keep both working.\n${runText(setback.run)}`;
    case "conflict":
      return `Other todos have landed, and your files now hold their changes too. Resolve the conflicts in ${setback.paths.join(", ")}, keeping the intent of both sides.`;
    case "guard":
      return `The planner did not allow these changes. Undo them, and meet the checks as they were.\n${guardedText(setback.changes)}`;
    case "no_change":
      return "The runtime found no change to any file. Make the change, or block and say why none is needed.";
    case "unfinished":
      return "You reported the work as unfinished. Finish it.";
    case "review":
    case "qa":
      return "It did not pass. Fix what is reported below, or say in your summary why a point is mistaken.";
    case "reopened":
      return "The todo was reopened. Bring your work in line with it and with the newest reports.";
  }
}

export function findingText({ severity, path, quote, message }: Finding): string {
  return `${severity}${path && `, ${path}`}${quote && ` at \`${quote}\``}: ${message}`;
}

export function openPointsSection({ findings = [], evidence = [], todo }: Brief): string {
  return section(
    "Open findings",
    bullets([
      ...findings.map(findingText),
      ...evidence
        .filter(({ result }) => result !== "pass")
        .map((entry) => {
          const criterion = todo?.acceptance_criteria[entry.criterion - 1];
          return `Criterion ${entry.criterion} (${criterion}) is ${entry.result}: ${entry.evidence}`;
        }),
    ]),
  );
}

/** The owner's answers bind every later step, so they stand outside the window, each with its question. */
export function answersSection(history: readonly Report[]): string {
  const answers = history.flatMap((report, index) => {
    if (report.from !== "owner") return [];
    const before = history[index - 1];
    return before?.outcome === "block"
      ? `Asked: ${before.summary}\nOwner: ${report.summary}`
      : `Owner: ${report.summary}`;
  });
  return section("What the owner has said", bullets(answers));
}

export function historySection(history: readonly Report[], settings: Config["prompt_context"]): string {
  const reports = history.filter((report) => report.from !== "owner");
  const { kept, omitted: outside } = eventWindow(reports, settings);
  const advice = ADVICE.flatMap((from) => reports.findLast((report) => report.from === from) ?? []);
  const earlier = advice.filter((report) => !kept.includes(report));
  const omitted = outside - earlier.length;
  const line = (report: Report) => {
    const whole = !settings.enabled || report === reports.at(-1) || advice.includes(report);
    const outcome = report.outcome && report.outcome !== "advance" ? ` (${report.outcome})` : "";
    return `${report.from}${outcome}: ${whole ? report.summary : clip(report.summary, OLD_REPORT)}`;
  };
  return paragraphs(
    section("Earlier advice that still holds", bullets(earlier.map(line))),
    section("Reports so far", omitted > 0 && `${omitted} older reports are omitted.`, bullets(kept.map(line))),
  );
}
