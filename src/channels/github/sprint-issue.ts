import type { WorkView } from "../../ui/work-view.ts";
import { type GitHub, ownMarked, publishable } from "./client.ts";
import { publishedReport } from "./pull-request.ts";

const CLOCK_SLACK_MS = 24 * 3_600_000;

/** Leaves one issue for the sprint, found by its marker, so it makes no difference where an earlier try stopped. */
export async function keepSprintIssue(github: GitHub, sprint: WorkView): Promise<string> {
  const { api, slug } = github;
  const marker = `<!-- tightship:sprint ${sprint.id} -->`;
  const { title, report } = await publishedReport(sprint);
  const body = await publishable(`${marker}\n${report}`);
  const isOurs = await ownMarked(github, marker);
  const since = new Date(Date.parse(sprint.created_at) - CLOCK_SLACK_MS).toISOString();
  const found = await api.paginate(
    api.issues.listForRepo,
    { ...slug, state: "all", since, per_page: 100 },
    ({ data }) => data.filter((issue) => !issue.pull_request && isOurs(issue)),
  );
  const issue =
    found.at(-1) ?? (await api.issues.create({ ...slug, title: `Sprint ${sprint.id}: ${title}`, body })).data;
  const ended = sprint.status === "completed" ? "completed" : sprint.status === "cancelled" ? "not_planned" : undefined;
  const closing = ended && issue.state === "open" ? ({ state: "closed", state_reason: ended } as const) : undefined;
  if (issue.body !== body || closing)
    await api.issues.update({ ...slug, issue_number: issue.number, body, ...closing });
  return issue.html_url;
}
