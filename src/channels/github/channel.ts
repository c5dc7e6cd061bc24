import type { Env } from "../../config/env.ts";
import type { Closable, Commander } from "../../coordinator/coordinator.ts";
import { backoffMs, openOutbox, SendError } from "../../coordinator/outbox.ts";
import { messageOf } from "../../errors.ts";
import { openClone } from "../../repo/clone.ts";
import { PushError } from "../../repo/pull-request-push.ts";
import { nextOutgoing } from "../../store/outbox.ts";
import { type PullRequest, pullRequestOf, savePullRequest } from "../../store/pull-requests.ts";
import { loadWork, requireWork } from "../../store/work.ts";
import { viewWork } from "../../ui/work-view.ts";
import { GitHubError } from "./errors.ts";
import { dueAfter, dueAgain, isOn, type Publication } from "./publications.ts";
import { findSlug } from "./repository.ts";

const CHANNEL = "github";

/** Posts reviews, opens pull requests and keeps sprint issues, where the owner has asked. Work never waits for GitHub. */
export async function openPublishing({ runtime, scheduler }: Commander): Promise<Closable> {
  const { store, workspace, clock } = runtime;
  let { config } = await runtime.settings();
  /** By work, while it has a message waiting. The terminal that asked for the work may be where the token is. */
  const askers = new Map<string, { key: string; env?: Env }>();
  const unsubscribe = runtime.subscribe(async ({ type, work }) => {
    if (type === "settings") ({ config } = await runtime.settings());
    // The scheduler takes up a command's environment only after it has stored the change.
    const asker = type === "changed" && askers.get(work);
    if (asker) asker.env = scheduler.envOf(work) ?? asker.env;
  });

  async function publish(what: Publication, id: string, signal: AbortSignal): Promise<PullRequest> {
    const { env, config } = await runtime.settings(askers.get(id)?.env);
    if (!isOn(config, what)) throw new Error("Publishing has been turned off.");
    const { openGitHub } = await import("./client.ts");
    const onWait = (text: string) => runtime.publish({ type: "notice", kind: "retry", work: id, text });
    const access = { env, writes: true, signal, onWait };
    const [state, work] = [loadWork(store, id), viewWork(store, requireWork(store, id), [id])];
    if (state.kind === "review") return (await import("./review-comment.ts")).postReview(access, state, work);
    const { repository, baseBranch } = state.target;
    const github = await openGitHub({ ...access, slug: await findSlug(repository, env) });
    if (what === "sprint_issue")
      return { url: await (await import("./sprint-issue.ts")).keepSprintIssue(github, work) };
    const clone = await openClone({ repository, stateDir: workspace.stateDir, env });
    const { openPullRequest } = await import("./pull-request.ts");
    return { url: await openPullRequest(github, { clone, work, baseBranch, signal }) };
  }

  const outbox = openOutbox<Publication>(runtime, CHANNEL, async ({ payload: what, work, key, attempts }, signal) => {
    const id = work ?? "";
    function tried(outcome: PullRequest, isLast: boolean) {
      const asker = askers.get(id);
      if (isLast && asker?.key === key) askers.delete(id);
      if (what === "sprint_issue") return;
      savePullRequest(store, id, outcome);
      runtime.publish({ type: "published", work: id });
    }
    try {
      tried(await publish(what, id, signal), true);
    } catch (cause) {
      const retry = signal.aborted ? 0 : retryOf(cause, attempts);
      const kept = what === "review_comment" ? "The review is kept." : "The branch is in your repository.";
      const next = retry === "never" ? `${kept} Try again with: tightship resume ${id}` : "It will be tried again.";
      tried({ problem: `${messageOf(cause)} ${next}` }, retry === "never");
      throw new SendError(messageOf(cause), retry, { cause });
    }
  });

  function post(id: string, due: Publication[], env: Env | undefined): void {
    for (const what of due.filter((wanted) => isOn(config, wanted))) {
      const key = `${what}/${id}/${crypto.randomUUID()}`;
      askers.set(id, { key, env: env ?? askers.get(id)?.env });
      // Messages go in order, and no command should wait long for its turn.
      const minutes = Math.ceil(((nextOutgoing(store, CHANNEL)?.due_at ?? 0) - clock.now()) / 60_000);
      const problem = minutes > 1 ? `GitHub failed earlier, and is tried again in ${minutes} min.` : undefined;
      if (what !== "sprint_issue") savePullRequest(store, id, { problem });
      outbox.post({ key, work: id, payload: what });
    }
  }
  runtime.onSave.add((change) => post(change.work.id, dueAfter(change), scheduler.envOf(change.work.id)));
  runtime.onResume.add((work, env) => post(work.id, dueAgain(work, pullRequestOf(store, work.id)), env));
  return {
    close() {
      unsubscribe();
      return outbox.close();
    },
  };
}

function retryOf(error: unknown, attempts: number): number | "never" {
  const backoff = backoffMs(attempts);
  if (error instanceof GitHubError && error.retryAfterMs !== undefined) return Math.max(error.retryAfterMs, backoff);
  const passing = (error instanceof GitHubError && error.isOutage) || (error instanceof PushError && !error.refused);
  return passing ? backoff : "never";
}
