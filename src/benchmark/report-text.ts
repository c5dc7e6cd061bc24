import { formatUsd } from "../cost/caps.ts";
import { plural } from "../plural.ts";
import { inline, markdownTable } from "../ui/markdown-text.ts";
import { duration, oneLine, plain, table } from "../ui/text.ts";
import { FIGURES, type FigureName } from "./figures.ts";
import type { BenchmarkReport, Spread } from "./report.ts";
import { costText, nameOfRun, outcomeText, type Run } from "./verdict.ts";

const MOST_DOUBTS_SHOWN = 6;

const percent = (share: number | null) => (share === null ? "-" : `${Number((share * 100).toFixed(1))}%`);

function figureText(name: FigureName, spread: Spread | null | undefined): string {
  if (!spread) return spread === null ? "unknown" : "-";
  const whole = (value: number) => Math.round(value).toLocaleString("en");
  const format = name.endsWith("_usd") ? formatUsd : name.endsWith("_ms") ? duration : whole;
  const [mean, min, max] = [spread.mean, spread.min, spread.max].map(format);
  return min === max ? `${mean}` : `${mean} (${min} to ${max})`;
}

/** The header, then a row for each figure. Only a comparable report has a column for the change. */
function comparison({ arms: { a, b }, verdict, scripted }: BenchmarkReport): string[][] {
  const both = (label: string, of: (arm: typeof a) => string) => [label, of(a), of(b), ""];
  const figure = (name: FigureName) => {
    const [before, after] = [a.figures?.[name], b.figures?.[name]];
    const share = before?.mean && after ? after.mean / before.mean - 1 : 0;
    // Scripts answer at once, so their times are mostly those of the machine, and of a process that is warming up.
    const change = share === 0 || (scripted && name.endsWith("_ms")) ? "" : `${share > 0 ? "+" : ""}${percent(share)}`;
    return [FIGURES[name], figureText(name, before), figureText(name, after), change];
  };
  return [
    ["", `A: ${a.name}`, `B: ${b.name}`, "Change"],
    both("Sprints completed", (arm) => `${arm.completed} of ${arm.runs}`),
    ...(scripted
      ? []
      : [
          both("Solve rate", (arm) => percent(arm.solve_rate)),
          both("Cost per solved task", (arm) => (arm.usd_per_solved === null ? "-" : formatUsd(arm.usd_per_solved))),
        ]),
    ...(Object.keys(FIGURES) as FigureName[]).map(figure),
    both("Calls with usage", (arm) => percent(arm.coverage.usage)),
    both("Calls with a price", (arm) => percent(arm.coverage.price)),
  ].map((row) => (verdict === "comparable" ? row : row.slice(0, 3)));
}

function headline({ verdict, saving, scripted }: BenchmarkReport): string {
  if (verdict === "inconclusive") return "Inconclusive: no saving is claimed.";
  if (!saving) return "Comparable. A cost nothing.";
  const size = `${percent(Math.abs(saving.share))} (${formatUsd(Math.abs(saving.usd))})`;
  const change = saving.usd === 0 ? "the same as" : `${size} ${saving.usd > 0 ? "less" : "more"} than`;
  const caution = saving.ranges_overlap
    ? " The arms' ranges overlap, so a difference may be chance."
    : saving.ranges_overlap === null && !scripted
      ? " One repetition shows no spread, so this may be chance."
      : "";
  return `Comparable: B cost ${change} A.${caution}`;
}

export function reportText(report: BenchmarkReport): string {
  const { doubts, notes } = report;
  const shown = doubts.slice(0, MOST_DOUBTS_SHOWN).map(({ message }) => `  ${oneLine(message, 400)}`);
  if (doubts.length > shown.length) shown.push(`  The report has ${doubts.length - shown.length} more.`);
  return plain([table(comparison(report), [1, 2, 3]), "", headline(report), ...shown, ...notes].join("\n"));
}

export function reportMarkdown(report: BenchmarkReport): string {
  const { method, arms, runs } = report;
  const tableOf = ([header = [], ...rows]: string[][]) =>
    markdownTable(
      header.map(inline),
      rows.map((row) => row.map(inline)),
    );
  const list = (lines: string[]) => lines.map((line) => `- ${inline(line)}`).join("\n");
  const onOff = (enabled: boolean) => (enabled ? "on" : "off");
  const describe = (letter: string, { settings, models }: typeof arms.a) =>
    `${letter}: stance ${settings.stance}, cache controls ${onOff(settings.prompt_cache)}, event window ` +
    `${onOff(settings.prompt_context.enabled)}, masking ${onOff(settings.compaction.enabled)}, ` +
    `${plural(settings.parallel, "todo")} at a time. Models: ${models.join(", ") || "none called"}.`;
  const bill = ({ figures, accounts: { server } }: Run) =>
    server
      ? `${server.calls}${server.usd === null || figures.cost_usd === null ? "" : `, ${formatUsd(server.usd)}`}`
      : "-";
  const blocks = [
    `# ${inline(arms.a.name)} against ${inline(arms.b.name)}`,
    `**${headline(report)}**`,
    list(report.doubts.map(({ message }) => message)),
    ...report.notes,
    "## Figures",
    `Each is the mean over ${plural(method.repetitions, "repetition")} of all the tasks, with the range where they differ.`,
    tableOf(comparison(report)),
    "## Runs, in order",
    tableOf([
      ["Run", "Outcome", "Todos done", "Time", "Calls", "Ledger: calls, cost", "Server: calls, bill"],
      ...runs.map((run) => [
        nameOfRun(run),
        outcomeText(run),
        `${run.outcome.todos_done} of ${run.outcome.todos}`,
        duration(run.figures.wall_ms),
        String(run.figures.calls_attempted),
        `${run.accounts.ledger.calls}, ${costText(run)}`,
        bill(run),
      ]),
    ]),
    list(runs.flatMap((run) => (run.kept ? `${nameOfRun(run)} is kept in ${run.kept}` : []))),
    "## Method",
    list([
      describe("A", arms.a),
      describe("B", arms.b),
      `Tasks: ${method.tasks.join(", ")}, each after ${plural(method.history_events, "earlier event")}. The sandbox was ${onOff(method.sandbox)}.`,
      `A run may take ${method.run_timeout_seconds} s and ${plural(method.max_invocations, "call")}, and a call ${method.call_timeout_seconds} s.`,
      ...(method.cap_usd === null ? [] : [`The cap on all runs together was ${formatUsd(method.cap_usd)}.`]),
      `Tightship ${method.tightship}, with the prices of ${method.price_list} where no rate card gave others.`,
    ]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
