import type { JobOrder } from "../steps/order.ts";
import type { Report } from "../workflow/lane.ts";

/** What each role reported in an earlier round. None of it bears on a task, so that it misleads no live model. */
const ROUND: [Report["from"], string][] = [
  ["planner_finalize", "Its plan was checked against its requirements, each of which had one todo and a criterion."],
  ["architect_guidance", "The advice was to keep the public names, follow the file's style and add no dependency."],
  ["developer_revision", "The planned files were changed, the review's remarks were answered, and the gates were run."],
  ["architect_review", "The diff was read against the plan. Names, error messages and edge cases were in order."],
  ["qa_validation", "Each criterion was traced to a check that passed, and no existing check had been weakened."],
];

const CLOSING =
  "That work was merged before this sprint began, and the repository already holds it. It left no open finding, " +
  "no follow-up and no decision that limits the present work. This entry is kept for the record.";

export function earlierReports(count: number): Report[] {
  return Array.from({ length: Math.ceil(count / ROUND.length) }, () => ROUND)
    .flat()
    .slice(0, count)
    .map(([from, text], index) => ({ from, summary: `Entry ${index + 1}, on earlier work. ${text} ${CLOSING}` }));
}

/** The order as it would be had these reports come before the sprint's own. */
export function withHistory(order: JobOrder, reports: readonly Report[]): JobOrder {
  const { spec } = order.job;
  if (spec.type !== "step") return order;
  const brief = { ...spec.brief, history: [...reports, ...spec.brief.history] };
  return { ...order, job: { ...order.job, spec: { ...spec, brief } } };
}
