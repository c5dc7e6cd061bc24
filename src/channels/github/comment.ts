import { type GitHub, ownMarked, publishable } from "./client.ts";
import { GitHubError, hasStatus } from "./errors.ts";

interface KeptComment {
  /** The issue or pull request. */
  number: number;
  /** An HTML comment, with which the body begins. */
  marker: string;
}

/** Oldest first. */
export async function ownComments(github: GitHub, { number, marker }: KeptComment) {
  const { api, slug } = github;
  const isOurs = await ownMarked(github, marker);
  return api.paginate(api.issues.listComments, { ...slug, issue_number: number, per_page: 100 }, ({ data }) =>
    data.filter(isOurs),
  );
}

/**
 * Leaves exactly one comment of ours with this marker, and returns its URL. GitHub is the only record, so it makes no
 * difference where an earlier run stopped.
 */
export async function keepComment(github: GitHub, comment: KeptComment & { body: string }): Promise<string> {
  const { api, slug } = github;
  const body = await publishable(`${comment.marker}\n${comment.body}`);
  let created: string | undefined;
  for (let attempt = 1; ; attempt++) {
    const [first, ...extra] = await ownComments(github, comment);
    try {
      if (!first) {
        if (created) return created;
        // Another run may be creating its own at this moment, so the list is read once more.
        created = (await api.issues.createComment({ ...slug, issue_number: comment.number, body })).data.html_url;
        continue;
      }
      if (first.body !== body) await api.issues.updateComment({ ...slug, comment_id: first.id, body });
      for (const { id } of extra) await api.issues.deleteComment({ ...slug, comment_id: id });
      return first.html_url;
    } catch (error) {
      const uncertain = first ? hasStatus(error, 404) : error instanceof GitHubError && error.isOutage;
      if (!uncertain || attempt >= 4) throw error;
    }
  }
}
