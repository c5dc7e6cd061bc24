import { paragraphs } from "../../context/markdown.ts";
import { TightshipError } from "../../errors.ts";
import type { Clone } from "../../repo/clone.ts";
import { addedText, pushBranch } from "../../repo/pull-request-push.ts";
import { findSecrets } from "../../review/secrets.ts";
import { reportOf } from "../../ui/report.ts";
import { oneLine } from "../../ui/text.ts";
import type { WorkView } from "../../ui/work-view.ts";
import { maskView } from "../mask-view.ts";
import { type GitHub, publishable } from "./client.ts";
import { unlessMissing } from "./errors.ts";
import { issueOfTask } from "./issue-task.ts";

/** The report as GitHub is to show it. Only the runtime's own words may close an issue. */
export async function publishedReport(view: WorkView): Promise<{ title: string; report: string }> {
  const work = await maskView(view);
  const report = reportOf(work).replace(
    /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s+(?:\S*#\d|GH-\d|http))/gi,
    "$1\u200b",
  );
  return { title: oneLine(work.title, 120).replaceAll("@", "@\u200b"), report };
}

/** Pushes the work's branch, and leaves one pull request for it. Safe to repeat from any point. Returns its URL. */
export async function openPullRequest(
  { api, slug }: GitHub,
  delivery: { clone: Clone; work: WorkView; baseBranch: string | undefined; signal: AbortSignal },
): Promise<string> {
  const { clone, work, baseBranch, signal } = delivery;
  const { branch, commit, base } = work;
  if (!branch || !commit || !base) throw new Error(`${work.id} has delivered nothing`);
  const [secret] = await findSecrets(await addedText(clone, base, commit));
  if (secret)
    throw new TightshipError(`Nothing was pushed, because the commits hold what looks like a secret (${secret.kind}).`);

  const { data: repository } = await api.repos.get({ ...slug });
  const { token } = (await api.auth()) as { token: string };
  await pushBranch(clone, { url: repository.clone_url, token, commit, branch, env: clone.env, signal });

  const { title, report } = await publishedReport(work);
  const issue = issueOfTask(work.task);
  const body = await publishable(paragraphs(issue && `Closes ${issue}`, report));
  const head = `${repository.full_name.split("/")[0]}:${branch}`;
  const { data: existing } = await api.pulls.list({ ...slug, head, state: "all" });
  // One that was closed with all these commits in it is the owner's decision. More commits after that are new work.
  const known = existing.find((pull) => pull.state === "open") ?? existing.find((pull) => pull.head.sha === commit);
  if (known?.state === "open" && known.body !== body)
    await api.pulls.update({ ...slug, pull_number: known.number, body });
  if (known) return known.html_url;

  // GitHub answers for a renamed branch with its new name, and takes only that as a base.
  const start = baseBranch
    ? await api.repos.getBranch({ ...slug, branch: baseBranch }).catch(unlessMissing)
    : undefined;
  const into = start?.data.name ?? repository.default_branch;
  return (await api.pulls.create({ ...slug, head: branch, base: into, title, body })).data.html_url;
}
