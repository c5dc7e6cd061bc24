import { paragraphs, section } from "../context/markdown.ts";
import { formatSpend } from "../cost/spend.ts";
import { plural } from "../plural.ts";
import { inert, inline, markdownTable } from "./markdown-text.ts";
import { estimateText, todoState } from "./sprint-text.ts";
import { savingText } from "./squad-view.ts";
import { sumSpend } from "./sum-spend.ts";
import { duration } from "./text.ts";
import type { TodoView } from "./work-details.ts";
import type { WorkView } from "./work-view.ts";

const RESULTS = { pass: "Passed", fail: "Failed", not_checked: "Not checked" };

/** The report of a request, a sprint or a squad, in Markdown. All of it is drawn from the store, by code. */
export function reportOf(work: WorkView): string {
  const { sprint, branch, commit } = work;
  const facts = [
    `**Status:** ${work.status}. ${inline(work.reason)}`,
    branch &&
      commit &&
      `**Branch:** \`${branch}\` at ${commit.slice(0, 7)}${work.merged ? ", merged into your branch" : ""}`,
    `**Cost:** ${formatSpend(work.spend)} for ${plural(work.steps.length, "model step")}${sprint ? `. The estimate was ${estimateText(sprint)}` : ""}`,
    work.squad && `**Tokens:** ${savingText(work.squad)}`,
    `**Time:** ${duration(Date.parse(work.updated_at) - Date.parse(work.created_at))}`,
  ];
  const requirements = sprint?.requirements.map(({ number, text, met, todos, commits, by_milestone }) => [
    `${number}. ${inline(text.split("\n", 1)[0] ?? "")}`,
    met ? "Met" : "Not met",
    `${todos.join(", ") || "None"}${by_milestone && todos.length > 0 ? " (the whole milestone)" : ""}`,
    commits.map((id) => id.slice(0, 7)).join(", "),
  ]);
  return paragraphs(
    `# ${inline(work.title)} (${work.id})`,
    facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join("\n"),
    section("Requirements", markdownTable(["Requirement", "Result", "Todos", "Commits"], requirements ?? [])),
    section(
      "Not delivered",
      sprint?.gaps.map(({ text, reason }) => `- ${inline(text.split("\n", 1)[0] ?? "")}: ${inline(reason)}`).join("\n"),
    ),
    section("Decisions", work.squad?.decisions.map(({ by, text }) => `- ${inline(text)} (${inline(by)})`).join("\n")),
    section("Answer", inert(work.document ?? "")),
    section("Todos", ...work.todos.map((todo) => todoReport(todo, work))),
    work.by_products.length > 0 &&
      `Made by set-up or gates, and left out of the commits: ${inline(work.by_products.slice(0, 20).join(", "))}`,
  );
}

function todoReport(todo: TodoView, work: WorkView): string {
  const steps = work.steps.filter((step) => step.todo === todo.number);
  const usd = sumSpend(steps.map((step) => step.spend));
  const lines = [
    ...todo.criteria.map(
      ({ criterion, result, evidence }) =>
        `${RESULTS[result]}: ${inline(criterion)}${evidence && `. Evidence: ${inline(evidence)}`}`,
    ),
    ...todo.gates.map(
      ({ command, status, flaky }) =>
        `Gate ${inline(command)}: ${status.replace("_", " ")}${flaky ? ", on a second run" : ""}`,
    ),
    ...todo.findings.map(
      ({ severity, path, message }) => `Open ${severity} finding in ${inline(path)}: ${inline(message)}`,
    ),
    ...todo.guarded.map(({ path, reason }) => `Changes an existing check: ${inline(path)} (${inline(reason)})`),
    ...(todo.changes.length > 0
      ? [
          `Files: ${todo.changes
            .slice(0, 30)
            .map(({ path, added, deleted }) => `${inline(path)} (+${added} −${deleted})`)
            .join(", ")}${todo.changes.length > 30 ? ", …" : ""}`,
        ]
      : []),
  ];
  return paragraphs(
    `### ${todo.number}. ${inline(todo.title)}`,
    `${todo.commit ? "Commit " : "State: "}${todoState(todo)}, ${todo.risk} risk, ${plural(todo.revisions, "revision")}, ${formatSpend(usd)}.`,
    lines.map((line) => `- ${line}`).join("\n"),
  );
}
