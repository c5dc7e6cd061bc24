import type { Config } from "../../config/schema.ts";
import type { Change } from "../../coordinator/runtime.ts";
import type { PullRequest } from "../../store/pull-requests.ts";
import { standingOf, type Work } from "../../workflow/machines.ts";
import { isClosed } from "../../workflow/sprint.ts";

/** What is kept on GitHub for a piece of work. Each is safe to repeat, and shows the work as it then is. */
export type Publication = "pull_request" | "sprint_issue" | "review_comment";

/** A review's comment is asked for by its own command. */
export function isOn(config: Config, what: Publication): boolean {
  if (what === "review_comment") return true;
  return what === "pull_request" ? config.delivery === "pull_request" : config.github.sprint_issues;
}

/**
 * A comment is due when a review stops by itself, a pull request when work has ended with commits, and an issue when
 * a sprint's plan is taken up or it stops.
 */
export function dueAfter({ before, work, standing, event }: Change): Publication[] {
  const { status, cause } = standing;
  if (work.kind === "review") {
    const stopped = status !== "running" && status !== "cancelled" && cause !== "interrupted";
    return work.pull?.post && stopped ? ["review_comment"] : [];
  }
  if (!before || (work.kind !== "request" && work.kind !== "sprint")) return [];
  const stopped = (status !== "running" && standingOf(before).status !== status) || event.type === "wrap_up";
  const ended = work.kind === "sprint" ? isClosed(work) && event.type !== "supersede" : status === "completed";
  const due: Publication[] = stopped && ended && status !== "cancelled" && work.delivery.commit ? ["pull_request"] : [];
  if (work.kind !== "sprint" || before.kind !== "sprint") return due;
  const todos = work.board.todos.length;
  return todos > before.board.todos.length || (stopped && todos > 0) ? [...due, "sprint_issue"] : due;
}

/** What `resume` tries again, whether or not the work itself goes on. */
export function dueAgain(work: Work, last: PullRequest | undefined): Publication[] {
  if (work.kind !== "review") return last?.problem ? ["pull_request"] : [];
  return work.pull?.post && standingOf(work).status === "completed" ? ["review_comment"] : [];
}
