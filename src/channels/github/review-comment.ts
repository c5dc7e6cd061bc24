import { deflateRawSync, inflateRawSync } from "node:zlib";
import { TightshipError } from "../../errors.ts";
import type { PullRequest } from "../../store/pull-requests.ts";
import { reviewMarkdown } from "../../ui/review-markdown.ts";
import { isReview } from "../../ui/review-words.ts";
import type { WorkView } from "../../ui/work-view.ts";
import type { Review } from "../../workflow/review.ts";
import { memoryOf } from "../../workflow/review-outcome.ts";
import { type Memory, memorySchema } from "../../workflow/review-schemas.ts";
import { type Access, type GitHub, MAX_BODY, openGitHub } from "./client.ts";
import { keepComment, ownComments } from "./comment.ts";

const marker = "<!-- tightship-review -->";
/** Only the comment's last line counts, which no finding can be. */
const MEMORY = /\n<!-- tightship-memory:([\w+/=]+) -->\s*$/;
const MAX_MEMORY = 30_000;

/** A runner in CI keeps nothing between pushes, so the comment itself carries what the next review needs. */
export async function readMemory(github: GitHub, number: number): Promise<Memory | undefined> {
  const [comment] = await ownComments(github, { number, marker });
  const packed = Buffer.from(MEMORY.exec(comment?.body ?? "")?.[1] ?? "", "base64");
  try {
    return memorySchema.parse(JSON.parse(inflateRawSync(packed, { maxOutputLength: 1 << 22 }).toString()));
  } catch {
    return undefined;
  }
}

/** What does not fit is forgotten, and then reviewed again. A file is never remembered without its findings. */
function memoryLine(memory: Memory): string {
  const packed = deflateRawSync(JSON.stringify(memory)).toString("base64");
  if (packed.length <= MAX_MEMORY) return `\n\n<!-- tightship-memory:${packed} -->`;
  return memory.seen.length === 0
    ? ""
    : memoryLine({ ...memory, seen: memory.seen.slice(0, memory.seen.length * 0.7) });
}

/** Brings the pull request's one comment up to date. */
export async function postReview(access: Access, { pull, panel }: Review, work: WorkView): Promise<PullRequest> {
  if (!pull || !isReview(work)) throw new Error(`${work.id} is no review of a pull request`);
  const { owner, repo, number } = pull;
  const github = await openGitHub({ ...access, slug: { owner, repo } });
  const { head, html_url } = (await github.api.pulls.get({ owner, repo, pull_number: number })).data;
  // The process that posts may have another GITHUB_API_URL than the command that asked.
  if (new URL(html_url).host !== new URL(pull.url).host)
    throw new TightshipError(`The review is of ${pull.url}, and GITHUB_API_URL leads to ${html_url}.`);
  if (head.sha !== pull.head) {
    const [comment] = await ownComments(github, { number, marker });
    if (comment?.body?.includes(` at ${head.sha}`)) return { url: comment.html_url, superseded: true };
  }
  const hidden = memoryLine(memoryOf(panel));
  const body = reviewMarkdown(work, MAX_BODY - hidden.length - marker.length - 1) + hidden;
  return { url: await keepComment(github, { number, marker, body }) };
}
