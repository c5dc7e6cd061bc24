import type { Config } from "../../config/schema.ts";
import type { Closable, Commander } from "../../coordinator/coordinator.ts";
import { openOutbox, SendError } from "../../coordinator/outbox.ts";
import type { Change } from "../../coordinator/runtime.ts";
import { messageOf } from "../../errors.ts";
import { openClone } from "../../repo/clone.ts";
import { PushError } from "../../repo/pull-request-push.ts";
import { pullRequestOf, savePullRequest } from "../../store/pull-requests.ts";
import { loadWork, requireWork } from "../../store/work.ts";
import { viewWork } from "../../ui/work-view.ts";
import { standingOf } from "../../workflow/machines.ts";
import type { Request } from "../../workflow/request.ts";
import { isClosed, type Sprint } from "../../workflow/sprint.ts";
import { GitHubError } from "./errors.ts";
import { findSlug } from "./repository.ts";

type Publication = "pull_request" | "sprint_issue";

const isOn = (config: Config, what: Publication) =>
  what === "pull_request" ? config.delivery === "pull_request" : config.github.sprint_issues;

/** Opens pull requests and keeps sprint issues, where the owner has turned that on. Work never waits for GitHub. */
export async function openPublishing({ runtime, scheduler }: Commander): Promise<Closable> {
  const { store, workspace, clock } = runtime;
  let { config } = await runtime.settings();
  const unsubscribe = runtime.subscribe(async ({ type }) => {
    if (type === "settings") ({ config } = await runtime.settings());
  });
  /** The terminal that asked for the work may be where the token is. */
  const environments = new Map<string, ReturnType<typeof scheduler.envOf>>();

  async function publish(what: Publication, id: string, signal: AbortSignal): Promise<string> {
    const settings = await runtime.settings(environments.get(id));
    if (!isOn(settings.config, what)) throw new Error("Publishing has been turned off.");
    const { env } = settings;
    const { repository, baseBranch } = (loadWork(store, id) as Request | Sprint).target;
    const slug = await findSlug(repository, env);
    const github = await (await import("./client.ts")).openGitHub({ env, slug, writes: true, signal });
    const work = viewWork(store, requireWork(store, id), [id]);
    if (what === "sprint_issue") return (await import("./sprint-issue.ts")).keepSprintIssue(github, work);
    const clone = await openClone({ repository, stateDir: workspace.stateDir, env });
    return (await import("./pull-request.ts")).openPullRequest(github, { clone, work, baseBranch, signal });
  }

  const outbox = openOutbox<Publication>(runtime, "github", async ({ payload: what, work, attempts }, signal) => {
    const id = work ?? "";
    const note = (pull: { url?: string; problem?: string }) => {
      if (what !== "pull_request") return;
      savePullRequest(store, id, pull);
      runtime.publish({ type: "published", work: id });
    };
    try {
      note({ url: await publish(what, id, signal) });
    } catch (cause) {
      const retry = signal.aborted ? 0 : retryOf(cause, attempts);
      note({
        problem: `${messageOf(cause)} ${retry === "never" ? "The branch is in your repository." : "It will be tried again."}`,
      });
      throw new SendError(messageOf(cause), retry, { cause });
    }
  });

  runtime.onSave.add((change) => {
    const { id } = change.work;
    for (const what of dueAfter(change).filter((due) => isOn(config, due))) {
      environments.set(id, scheduler.envOf(id));
      if (what === "pull_request") savePullRequest(store, id, { url: pullRequestOf(store, id)?.url });
      outbox.post({ key: `${what}/${id}/${change.standing.status}/${clock.now()}`, work: id, payload: what });
    }
  });
  return {
    close() {
      unsubscribe();
      return outbox.close();
    },
  };
}

/** A pull request is due when work has ended with commits, and an issue when a sprint's plan is taken up or it stops. */
function dueAfter({ before, work, standing, event }: Change): Publication[] {
  if (!before || (work.kind !== "request" && work.kind !== "sprint")) return [];
  const stopped = standing.status !== "running" && standingOf(before).status !== standing.status;
  const ended = work.kind === "sprint" ? isClosed(work) && event.type !== "supersede" : standing.status === "completed";
  const wrappedUp = event.type === "wrap_up";
  const planned =
    work.kind === "sprint" && before.kind === "sprint" && work.board.todos.length > before.board.todos.length;
  return [
    (stopped || wrappedUp) &&
      ended &&
      standing.status !== "cancelled" &&
      work.delivery.commit &&
      ("pull_request" as const),
    work.kind === "sprint" &&
      work.board.todos.length > 0 &&
      (stopped || wrappedUp || planned) &&
      ("sprint_issue" as const),
  ].filter((due) => due === "pull_request" || due === "sprint_issue");
}

function retryOf(error: unknown, attempts: number): number | "never" {
  if (error instanceof GitHubError && error.retryAfterMs !== undefined) return error.retryAfterMs;
  const passing = (error instanceof GitHubError && error.isOutage) || (error instanceof PushError && !error.refused);
  return passing ? Math.min(1_000 * 2 ** attempts, 10 * 60_000) : "never";
}
