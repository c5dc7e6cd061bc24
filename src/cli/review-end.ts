import type { ReviewView } from "../ui/review-view.ts";
import { publishedText } from "../ui/work-text.ts";
import { rank } from "../workflow/review-findings.ts";
import type { Invocation } from "./invocation.ts";

/** The verdict for CI, whether `review` or `resume` ran the review. False fails it. */
export function endReview({ json, say }: Invocation, { findings, review, pull_request: comment }: ReviewView): boolean {
  const { fail_on } = review;
  const passes = !fail_on || findings.every(({ severity }) => rank(severity) < rank(fail_on));
  if (!passes) say(`Failing, since --fail-on is ${fail_on}.`);
  // Markdown and SARIF do not tell of the comment.
  if (comment && json) say(`Comment: ${publishedText(comment)}`);
  return passes && (!comment || comment.url !== undefined);
}
