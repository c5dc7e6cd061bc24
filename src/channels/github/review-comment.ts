import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Env } from "../../config/env.ts";
import { reviewMarkdown } from "../../ui/review-markdown.ts";
import type { ReviewView } from "../../ui/review-view.ts";
import type { PullRequest } from "../../workflow/review.ts";
import { type Memory, memorySchema } from "../../workflow/review-schemas.ts";
import { type GitHub, MAX_BODY, openGitHub } from "./client.ts";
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

/** Brings the pull request's one comment up to date, and says in a sentence what was done. */
export async function postReview(options: {
  work: ReviewView;
  pull: PullRequest;
  memory: Memory;
  env: Env;
  onWait?(text: string): void;
}): Promise<string> {
  const { work, pull, memory, env, onWait } = options;
  const { owner, repo, number } = pull;
  const github = await openGitHub({ env, slug: { owner, repo }, writes: true, onWait });
  const head = (await github.api.pulls.get({ owner, repo, pull_number: number })).data.head.sha;
  if (head !== pull.head) {
    const [comment] = await ownComments(github, { number, marker });
    if (comment?.body?.includes(` at ${head}`)) return `Not posted: the comment is already about a newer push.`;
  }
  const hidden = memoryLine(memory);
  const body = reviewMarkdown(work, MAX_BODY - hidden.length - marker.length - 1) + hidden;
  return `Posted: ${await keepComment(github, { number, marker, body })}`;
}
