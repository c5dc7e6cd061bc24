import { loadSettings } from "../coordinator/settings.ts";
import { messageOf } from "../errors.ts";
import { loadWork } from "../store/work.ts";
import type { ReviewView } from "../ui/review-view.ts";
import { plain } from "../ui/text.ts";
import { rank } from "../workflow/review-findings.ts";
import { memoryOf } from "../workflow/review-outcome.ts";
import type { Invocation } from "./invocation.ts";
import { look } from "./look.ts";

/** What follows a review, whether `review` or `resume` ran it: the comment, and the verdict for CI. False fails it. */
export async function endReview(invocation: Invocation, work: ReviewView): Promise<boolean> {
  const { pull_request: pull, fail_on } = work.review;
  const passes = !fail_on || work.findings.every(({ severity }) => rank(severity) < rank(fail_on));
  if (!passes) invocation.say(`Failing, since --fail-on is ${fail_on}.`);
  if (!pull?.post || work.status === "cancelled" || work.cause === "interrupted") return passes;
  try {
    const { postReview } = await import("../channels/github/review-comment.ts");
    const state = await look(invocation, (store) => loadWork(store, work.id));
    if (state.kind !== "review") return false;
    const { env } = await loadSettings(invocation.workspace, invocation.env);
    invocation.say(plain(await postReview({ work, pull, memory: memoryOf(state.panel), env, onWait: invocation.say })));
    return passes;
  } catch (error) {
    console.error(
      plain(`Not posted. ${messageOf(error)}\nThe review is kept. Post it with: tightship resume ${work.id}`),
    );
    return false;
  }
}
